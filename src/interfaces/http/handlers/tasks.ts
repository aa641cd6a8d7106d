import type { App } from '../../../app.ts';
import type { QueryOf } from '../../../contract/api.ts';
import { cardOf } from '../../../contract/card.ts';
import { MusterError } from '../../../contract/errors.ts';
import { suggest } from '../../../contract/input.ts';
import type { TaskCommand } from '../../../contract/moves.ts';
import type { taskRoutes } from '../../../contract/routes/tasks.ts';
import type { Task } from '../../../contract/task.ts';
import { reviewText } from '../../../features/board/agent-notes.ts';
import type { CommandInput } from '../../../features/board/commands.ts';
import { laneOf } from '../../../features/board/lifecycle.ts';
import type { PlanRecord } from '../../../features/board/plan-records.ts';
import { latestPlanNamed, planNamesOf } from '../../../features/board/plan-records.ts';
import { acceptFailedWork, bringUpToDate } from '../../../features/board/review.ts';
import { searchTasks } from '../../../features/board/search.ts';
import { getTask, listTasks, type TaskRecord, tasksById, tasksWithPullRequest } from '../../../features/board/tasks.ts';
import { viewTasks } from '../../../features/board/views.ts';
import type { Tx } from '../../../platform/db/database.ts';
import { type Handlers, onlyPage, page } from './handler.ts';

export function taskHandlers({
  engine,
  worker,
  boards,
  lifecycle,
  commands,
  editing,
  landings,
  pullRequests,
  targets,
}: App): Handlers<typeof taskRoutes> {
  const { db, events } = engine;
  // If the work cannot be read, its landing meets that too, and shows it.
  const setGoing = (queued: TaskRecord[], signal: AbortSignal) =>
    landings
      .pin(queued, signal)
      .catch((error) => (error instanceof MusterError ? undefined : Promise.reject(error)))
      .finally(() => serve(queued));
  const view = async (task: TaskRecord) => (await viewTasks(engine, [task]))[0] as Task;
  /** With what has happened to its target. */
  const current = async (id: string) => {
    const task = await getTask(db, id);
    if (task.status !== 'completed') return task;
    await targets.follow(task.boardId);
    return getTask(db, id);
  };
  const change = async (id: string, work: (tx: Tx, task: TaskRecord) => Promise<void>) => {
    const changed = await db.transact(async (tx) => {
      const task = await getTask(tx, id);
      await work(tx, task);
      return task;
    });
    return view(changed);
  };
  const command =
    (name: TaskCommand) =>
    ({ id, body }: { id: string; body: CommandInput }) =>
      change(id, (tx, task) => commands.perform(tx, task, name, body));

  const serve = (tasks: TaskRecord[]) => {
    for (const lane of new Set(tasks.map(laneOf))) worker?.serveLane(lane);
  };

  async function tasksOf(boardId: string, { cursor = '0', limit, ...filter }: QueryOf<'listTasks'>) {
    await boards.get(boardId);
    await targets.follow(boardId);
    const found = await listTasks(db, {
      ...filter,
      boardId,
      afterNumber: Math.min(Number(cursor), 2e9),
      limit: limit + 1,
    });
    const { items, next_cursor } = page(found, limit, ({ number }) => number);
    return { items: await viewTasks(engine, items), next_cursor };
  }

  async function eventsOf(subject: { boardId?: string; taskId?: string }, query: QueryOf<'taskEvents'>) {
    const { cursor = '0', limit, kinds, newest_first: newestFirst } = query;
    const found = await events.list({ ...subject, kinds, newestFirst, after: Number(cursor), limit: limit + 1 });
    return page(found, limit, ({ id }) => id);
  }

  return {
    listTasks: ({ id, query }) => tasksOf(id, query),
    async listCards({ id, query }) {
      const { items, next_cursor } = await tasksOf(id, query);
      return { items: items.map(cardOf), next_cursor };
    },
    searchTasks: async ({ id, query }) => onlyPage(await searchTasks(db, (await boards.get(id)).id, query.q)),
    createTask: async ({ id, body }) =>
      view(await db.transact(async (tx) => editing.create(tx, await boards.get(id, tx), body))),
    commandTasks: async ({ id, body }) =>
      commands.performOnMany((await boards.get(id)).id, body.tasks, body.command, body),
    boardEvents: async ({ id, query }) => eventsOf({ boardId: (await boards.get(id)).id }, query),

    changeTask: ({ id, body }) => change(id, (tx, task) => editing.change(tx, task, body)),
    getTask: async ({ id }) => view(await current(id)),
    specify: command('specify'),
    start: command('start'),
    block: command('block'),
    unblock: command('unblock'),
    cancel: command('cancel'),
    retry: command('retry'),
    accept: ({ id }) => change(id, (tx, task) => acceptFailedWork(lifecycle, tx, task)),
    update: ({ id }) => change(id, (tx, task) => bringUpToDate(lifecycle, tx, task)),
    async recheck({ id, http }) {
      const task = await landings.recheck(id, http.req.raw.signal);
      serve([task]);
      return view(task);
    },
    async land({ id, body, http }) {
      await current(id);
      const seen = await landings.confirm({ [id]: body }, http.req.raw.signal);
      let queued: TaskRecord[] = [];
      const changed = await change(id, async (tx, task) => {
        const { refused, ...requested } = await landings.request(tx, [task], [], seen);
        if (refused[0]) throw new MusterError('illegal_move', refused[0].error.message);
        ({ queued } = requested);
      });
      await setGoing(queued, http.req.raw.signal);
      return changed;
    },
    async landTasks({ id, body, http }) {
      const board = await boards.get(id);
      await pullRequests.refresh(
        (await tasksWithPullRequest(db)).filter(({ boardId }) => boardId === id),
        http.req.raw.signal,
      );
      await targets.follow(id);
      const seen = await landings.confirm(body.seen, http.req.raw.signal);
      const { queued, refused } = await db.transact(async (tx) => {
        const tasks = (await tasksById(tx, body.tasks)).filter(({ boardId }) => boardId === id);
        const missing = body.tasks.find((wanted) => !tasks.some((task) => task.id === wanted));
        if (missing) throw new MusterError('not_found', `This board has no task "${missing}".`);
        const plans: PlanRecord[] = [];
        for (const name of body.plans) {
          const plan = await latestPlanNamed(tx, id, name);
          if (!plan)
            throw new MusterError(
              'not_found',
              `"${board.name}" has no plan "${name}". ${suggest(name, await planNamesOf(tx, id))}`.trim(),
            );
          plans.push(plan);
        }
        return landings.request(tx, tasks, plans, seen);
      });
      await setGoing(queued, http.req.raw.signal);
      return { queued: queued.map((task) => task.id), refused };
    },
    archive: command('archive'),
    restore: command('restore'),
    link: ({ id, parent }) => change(id, (tx, task) => editing.link(tx, task, parent)),
    unlink: ({ id, parent }) => change(id, (tx, task) => editing.unlink(tx, task, parent)),
    comment: ({ id, body }) => change(id, (tx, task) => commands.comment(tx, task, reviewText(body))),
    taskEvents: async ({ id, query }) => eventsOf({ taskId: (await getTask(db, id)).id }, query),
  };
}
