import type { App } from '../../../app.ts';
import type { subAgentRoutes } from '../../../contract/routes/delegation.ts';
import type { SubAgent } from '../../../contract/sub-agent.ts';
import { spendBy } from '../../../engine/budgets/spend.ts';
import { getTask, tasksById } from '../../../features/board/tasks.ts';
import { getChat } from '../../../features/chat/records.ts';
import type { Member } from '../../../features/delegation/members.ts';
import { findMembers, getMember, viewMembers } from '../../../features/delegation/members.ts';
import { dayOf } from '../../../platform/clock.ts';
import type { Tx } from '../../../platform/db/database.ts';
import type { Handlers } from './handler.ts';
import { onlyPage } from './handler.ts';

export function subAgentHandlers({ engine: { db, clock }, subAgents, boards }: App): Handlers<typeof subAgentRoutes> {
  const list = async (where: Parameters<typeof findMembers>[1]) => viewMembers(db, await findMembers(db, where));

  async function change(id: string, work: (tx: Tx, member: Member) => Promise<void>) {
    await db.transact(async (tx) => work(tx, await getMember(tx, id)));
    return (await list({ id }))[0] as SubAgent;
  }

  return {
    taskSubAgents: async ({ id }) => onlyPage(await list({ task_id: (await getTask(db, id)).id })),
    chatSubAgents: async ({ id }) => onlyPage(await list({ chat_id: (await getChat(db, id)).id })),
    cancelSubAgent: ({ id, body }) => change(id, (tx, member) => subAgents.cancel(tx, member, body.strategy, 'person')),
    retrySubAgent: ({ id, body: { text, budget } }) =>
      change(id, (tx, member) => subAgents.resume(tx, member, text ? { kind: 'person', text } : undefined, budget)),
    async spend({ query: { days, board } }) {
      const boardId = board && (await boards.get(board)).id;
      const by = (column: Parameters<typeof spendBy>[1]) => spendBy(db, column, dayOf(clock.now(), 1 - days), boardId);
      const rows = await by('task_id');
      const tasks = new Map(
        (
          await tasksById(
            db,
            rows.map(({ id }) => id),
          )
        ).map((task) => [task.id, task]),
      );
      const by_task = rows.map((row) => {
        const task = tasks.get(row.id);
        return task ? { ...row, label: `#${task.number} ${task.spec.title}`, board_id: task.boardId } : row;
      });
      return {
        today: dayOf(clock.now()),
        by_day: await by('day'),
        by_task,
        by_agent: await by('agent_id'),
        by_model: await by('model'),
      };
    },
  };
}
