// What each route in contract/api.ts does. Input is validated before it arrives here.
import type { App } from '../../app.ts';
import type { BodyOf, PathOf, QueryOf, ResultOf, RouteName } from '../../contract/api.ts';
import type { Task, TaskCommand } from '../../contract/task.ts';
import { laneIsActive } from '../../engine/runs/queries.ts';
import { boardView } from '../../features/board/boards.ts';
import type { CommandInput } from '../../features/board/commands.ts';
import { getPlan } from '../../features/board/plan-records.ts';
import { getTask, listTasks, type TaskRecord } from '../../features/board/tasks.ts';
import { viewTasks } from '../../features/board/views.ts';
import type { Tx } from '../../platform/db/database.ts';
import { version } from '../../platform/package-info.ts';

export type Handlers = {
  [Name in RouteName]: (input: PathOf<Name> & { query: QueryOf<Name>; body: BodyOf<Name> }) => Promise<ResultOf<Name>>;
};

/** `found` was read with one item more than the limit, which shows whether there is another page. */
function pageOf<Item>(found: Item[], limit: number, cursorOf: (item: Item) => number) {
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { items: found.slice(0, limit), next_cursor: last === undefined ? null : String(cursorOf(last)) };
}

export function handlersFor({ engine, worker, boards, commands, editing, plans }: App): Handlers {
  const { db, events, pauses, clock } = engine;
  const view = async (task: TaskRecord) => (await viewTasks(engine, [task]))[0] as Task;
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
    ({ id, body }: { id: string; body: CommandInput & { strategy?: string } }) =>
      change(id, (tx, task) => commands.perform(tx, task, name, body));

  return {
    status: async () => ({
      pid: process.pid,
      version,
      slots: worker?.slots ?? 0,
      busy_slots: worker?.busySlots ?? 0,
      pauses: await pauses.list(db, clock.now()),
      last_event_id: await events.lastId(),
    }),
    resumeProvider: async ({ name }) => ({ was_paused: await db.transact((tx) => pauses.resume(tx, name)) }),

    listBoards: async () => ({ items: (await boards.list()).map(boardView), next_cursor: null }),
    createBoard: async ({ query, body }) => boardView(await boards.create(body, query.reuse)),

    async submitPlan({ id, query: { again, model, file, from_checkout }, body }) {
      const { plan, tasks, resumed, warnings } = await plans.submit(id, body, {
        again,
        model,
        file,
        fromCheckout: from_checkout,
      });
      const items = await viewTasks(engine, tasks);
      worker?.serveLane(plan.id);
      return { items, next_cursor: null, plan_id: plan.id, target: plan.target, resumed, warnings };
    },
    async getPlan({ id }) {
      const { name } = await getPlan(db, id);
      // Asked first: once nothing is active, the tasks read after it are final.
      const active = await laneIsActive(db, id);
      return { id, name, active, tasks: await viewTasks(engine, await listTasks(db, { planId: id })) };
    },
    async workPlan({ id }) {
      worker?.serveLane((await getPlan(db, id)).id);
      return {};
    },
    async interruptPlan({ id }) {
      await plans.interrupt(id);
      return {};
    },

    async listTasks({ id, query: { cursor = 0, limit } }) {
      await boards.get(id);
      const page = pageOf(
        await listTasks(db, { boardId: id, afterNumber: Number(cursor), limit: limit + 1 }),
        limit,
        ({ number }) => number,
      );
      return { ...page, items: await viewTasks(engine, page.items) };
    },
    async createTask({ id, body }) {
      await boards.get(id);
      return view(await db.transact((tx) => editing.create(tx, id, body)));
    },
    getTask: async ({ id }) => view(await getTask(db, id)),
    specify: command('specify'),
    start: command('start'),
    block: command('block'),
    unblock: command('unblock'),
    cancel: command('cancel'),
    retry: command('retry'),
    archive: command('archive'),
    restore: command('restore'),
    link: ({ id, parent }) => change(id, (tx, task) => editing.link(tx, task, parent)),
    unlink: ({ id, parent }) => change(id, (tx, task) => editing.unlink(tx, task, parent)),
    comment: ({ id, body }) => change(id, (tx, task) => commands.comment(tx, task, body.text)),
    async taskEvents({ id, query: { cursor = 0, limit } }) {
      await getTask(db, id);
      return pageOf(
        await events.list({ taskId: id, after: Number(cursor), limit: limit + 1 }),
        limit,
        (event) => event.id,
      );
    },
  };
}
