import type { App } from '../../../app.ts';
import type { boardRoutes } from '../../../contract/routes/boards.ts';
import { laneIsActive } from '../../../engine/runs/queries.ts';
import { boardView } from '../../../features/board/boards.ts';
import { getPlan } from '../../../features/board/plan-records.ts';
import { startWarnings } from '../../../features/board/start-warnings.ts';
import { suggestBoard } from '../../../features/board/suggestion.ts';
import { listTasks } from '../../../features/board/tasks.ts';
import { viewTasks } from '../../../features/board/views.ts';
import { startFolder } from '../../../platform/package-info.ts';
import { type Handlers, onlyPage } from './handler.ts';

export function boardHandlers(app: App): Handlers<typeof boardRoutes> {
  const { engine, worker, boards, boardEditing, plans, example } = app;
  const { db, env } = engine;
  return {
    listBoards: async () => onlyPage((await boards.list()).map(boardView)),
    createBoard: async ({ query, body }) => boardView(await boards.create(body, query)),
    getBoard: async ({ id }) => boardView(await boards.get(id)),
    changeBoard: async ({ id, body }) => boardView(await boardEditing.change(id, body)),
    startWarnings: async ({ id }) =>
      onlyPage(await startWarnings(engine, await boards.get(id), { needsWorktree: true })),
    suggestBoard: async ({ query: { folder } }) => ({
      suggestion: await suggestBoard(folder ? await boards.existingFolder(folder) : startFolder(env), env),
    }),
    async runExample() {
      const { board, planId } = await example.run();
      worker?.serveLane(planId);
      return boardView(board);
    },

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
  };
}
