// The only place where the parts are wired together.
import { Config } from './contract/config.ts';
import { budgetMigrations } from './engine/budgets/tables.ts';
import type { Engine } from './engine/engine.ts';
import { ProviderPauses } from './engine/providers/pauses.ts';
import { providerMigrations } from './engine/providers/tables.ts';
import { Runs } from './engine/runs/runs.ts';
import { runMigrations } from './engine/runs/tables.ts';
import { sessionMigrations } from './engine/sessions/tables.ts';
import { builtInTools } from './engine/tools/built-in.ts';
import { Worker, type WorkerOptions } from './engine/worker/worker.ts';
import { workspaceMigrations } from './engine/workspaces/tables.ts';
import { BoardEditing } from './features/board/board-editing.ts';
import { Boards } from './features/board/boards.ts';
import { Commands } from './features/board/commands.ts';
import { Editing } from './features/board/editing.ts';
import { Lifecycle } from './features/board/lifecycle.ts';
import { Plans } from './features/board/plans.ts';
import { boardMigrations } from './features/board/tables.ts';
import { ExampleBoard } from './features/demo/example-board.ts';
import { Providers } from './features/settings/providers.ts';
import { Settings } from './features/settings/settings.ts';
import { type Clock, systemClock } from './platform/clock.ts';
import { ConfigFile } from './platform/config/config-file.ts';
import { type Env, Home } from './platform/config/home.ts';
import { migrate } from './platform/db/migrate.ts';
import { openSqlite } from './platform/db/sqlite.ts';
import { Drafts } from './platform/events/drafts.ts';
import { EventLog } from './platform/events/event-log.ts';
import { eventMigrations } from './platform/events/tables.ts';
import { Models } from './platform/models/models.ts';
import { probeSandbox, type SandboxSupport } from './platform/shell/sandbox.ts';

const migrations = [
  ...eventMigrations,
  ...sessionMigrations,
  ...runMigrations,
  ...budgetMigrations,
  ...providerMigrations,
  ...workspaceMigrations,
  ...boardMigrations,
];

export interface AppOptions {
  env: Env;
  clock?: Clock;
  /** Without this the app only reads and writes the board, and runs nothing. */
  work?: WorkerOptions;
}

export type App = Awaited<ReturnType<typeof openApp>>;

export async function openApp({ env, clock = systemClock, work }: AppOptions) {
  const home = new Home(env);
  const config = new ConfigFile(home.configFile, Config);
  const models = new Models(home, config, env);
  const db = env.MUSTER_DATABASE_URL
    ? (await import('./platform/db/postgres.ts')).openPostgres(env.MUSTER_DATABASE_URL, clock)
    : openSqlite(home.databaseFile, clock);
  await migrate(db, migrations).catch(async (error) => {
    await db.close();
    throw error;
  });

  const events = new EventLog(db);
  const runs: Runs = new Runs(events, (tx, run) => lifecycle.onRunChanged(tx, run));
  let sandbox: SandboxSupport | undefined;
  const engine: Engine = {
    ...{ home, env, config, models, clock, db, events, runs },
    drafts: new Drafts(),
    pauses: new ProviderPauses(events, runs),
    tools: builtInTools,
    // A missing sandbox is looked for again each time, so that installing one needs no restart.
    async sandboxSupport() {
      if (!sandbox || sandbox.kind === 'none') sandbox = await probeSandbox(env);
      return sandbox;
    },
  };

  const boards = new Boards(engine);
  const lifecycle = new Lifecycle(engine, boards);
  const commands = new Commands(engine, lifecycle);
  const editing = new Editing(engine, lifecycle);
  const plans = new Plans(engine, boards, lifecycle, commands, editing);
  const boardEditing = new BoardEditing(engine, boards, lifecycle);
  const settings = new Settings(engine);
  const providers = new Providers(engine, settings);
  const example = new ExampleBoard(engine, boards, plans);

  const worker = work && new Worker(engine, work);
  if (worker) await example.resume();
  await worker?.start();
  const stopWatching = work && settings.watch(work.onFault);

  async function close(): Promise<void> {
    stopWatching?.();
    await worker?.stop('now');
    await example.close();
    await db.close();
  }
  return {
    ...{ engine, worker, close },
    ...{ boards, boardEditing, lifecycle, commands, editing, plans, settings, providers, example },
  };
}
