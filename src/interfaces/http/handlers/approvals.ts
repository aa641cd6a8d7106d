import type { App } from '../../../app.ts';
import { cardOf } from '../../../contract/card.ts';
import type { approvalRoutes } from '../../../contract/routes/chats.ts';
import { tasksNeedingPerson } from '../../../features/board/tasks.ts';
import { viewTasks } from '../../../features/board/views.ts';
import { findChats, viewChats } from '../../../features/chat/records.ts';
import { type Handlers, onlyPage } from './handler.ts';

const MOST_TASKS = 200;

export function approvalHandlers({ engine, boards }: App): Handlers<typeof approvalRoutes> {
  const { db, approvals } = engine;
  return {
    listApprovals: async () => onlyPage((await approvals.pending(db)).filter(({ kind }) => kind !== 'message')),
    getApproval: ({ id }) => approvals.get(db, id),
    decide: ({ id, body }) => db.transact((tx) => approvals.decide(tx, id, body)),
    dismissMessage: ({ id }) => db.transact((tx) => approvals.dismiss(tx, id)),
    async needsYou() {
      const boardIds = (await boards.list()).flatMap(({ id, settings }) => (settings.archived ? [] : id));
      const pending = (await approvals.pending(db)).filter(({ board_id }) => !board_id || boardIds.includes(board_id));
      const [tasks, chats] = [await tasksNeedingPerson(db, boardIds), await findChats(db, { needs_person: 1 })];
      return {
        count: pending.length + tasks.length + chats.length,
        approvals: pending,
        tasks: (await viewTasks(engine, tasks.slice(0, MOST_TASKS))).map((task) => ({
          ...cardOf(task),
          board_id: task.board_id,
        })),
        chats: await viewChats(db, chats),
      };
    },
  };
}
