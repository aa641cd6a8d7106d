import type { App } from '../../../app.ts';
import type { boardRoutes } from '../../../contract/routes/boards.ts';
import type { Task } from '../../../contract/task.ts';
import { laneIsActive } from '../../../engine/runs/queries.ts';
import { boardView } from '../../../features/board/boards.ts';
import { isProposed } from '../../../features/board/facts.ts';
import { healthOf } from '../../../features/board/health.ts';
import { getPlan } from '../../../features/board/plan-records.ts';
import { followMovedBoard } from '../../../features/board/relocation.ts';
import { startWarnings } from '../../../features/board/start-warnings.ts';
import { suggestBoard } from '../../../features/board/suggestion.ts';
import { listTasks, tasksById } from '../../../features/board/tasks.ts';
import { viewTasks } from '../../../features/board/views.ts';
import { startFolder } from '../../../platform/package-info.ts';
import { type Handlers, onlyPage } from './handler.ts';

const withGoalApart = (all: Task[]) => ({
  tasks: all.filter(({ is_goal }) => !is_goal),
  goal: all.find(({ is_goal, archived }) => is_goal && !archived) ?? null,
});

export function boardHandlers(app: App): Handlers<typeof boardRoutes> {
  const { engine, worker, boards, boardEditing, plans, example, pullRequests, targets, trials } = app;
  const { db, env } = engine;
  return {
    listBoards: async () => onlyPage((await boards.list()).map(boardView)),
    async createBoard({ query, body }) {
      if (query.reuse && body.repo) await followMovedBoard(engine, boards, body.repo);
      return boardView(await boards.create(body, query));
    },
    getBoard: async ({ id }) => boardView(await boards.get(id)),
    changeBoard: async ({ id, body }) => boardView(await boardEditing.change(id, body)),
    startWarnings: async ({ id }) =>
      onlyPage(await startWarnings(engine, await boards.inPlace(id), { needsWorktree: true })),
    suggestBoard: async ({ query: { folder } }) => ({
      suggestion: await suggestBoard(folder ? await boards.existingFolder(folder) : startFolder(env), env),
    }),
    boardHealth: ({ id }) => healthOf(engine, boards, id),
    startTrial: ({ body }) => trials.start(body),
    getTrial: async ({ id }) => trials.get(id),
    async stopTrial({ id }) {
      await trials.stop(id);
      return {};
    },
    async runExample() {
      const { board, planId } = await example.run();
      worker?.serveLane(planId);
      return boardView(board);
    },

    async submitPlan({ id, query: { from_checkout, for_task, ...options }, body, http }) {
      await targets.follow(id);
      const { plan, tasks, goal, resumed, warnings } = await plans.submit(id, body, {
        ...options,
        fromCheckout: from_checkout,
        forTask: for_task,
      });
      worker?.serveLane(plan.id);
      // With no server running, this is the only time that a merge is noticed.
      const proposed = tasks.filter(isProposed);
      await pullRequests.refresh(proposed, http.req.raw.signal);
      const refreshed = new Map(
        (
          await tasksById(
            db,
            proposed.map(({ id }) => id),
          )
        ).map((task) => [task.id, task]),
      );
      const views = await viewTasks(engine, [
        ...tasks.map((task) => refreshed.get(task.id) ?? task),
        ...(goal ? [goal] : []),
      ]);
      const { tasks: items, ...rest } = withGoalApart(views);
      return { items, next_cursor: null, ...rest, plan_id: plan.id, target: plan.target, resumed, warnings };
    },
    async getPlan({ id }) {
      const { name, settings } = await getPlan(db, id);
      // Asked first: once nothing is active, the tasks read after it are final.
      const active = await laneIsActive(db, id);
      return {
        id,
        name,
        active,
        budget: settings.budget ?? {},
        ...withGoalApart(await viewTasks(engine, await listTasks(db, { planId: id }))),
      };
    },
    changePlan: async ({ id, body }) => ({ budget: await plans.changeBudget(id, body.budget) }),
    async workPlan({ id }) {
      worker?.serveLane((await getPlan(db, id)).id);
      return {};
    },
    async interruptPlan({ id }) {
      await plans.interrupt(id);
      return {};
    },
  };
}
