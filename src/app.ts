// The only place where the parts are wired together.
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
import { Boards } from './features/board/boards.ts';
import { Commands } from './features/board/commands.ts';
import { Editing } from './features/board/editing.ts';
import { Lifecycle } from './features/board/lifecycle.ts';
import { Plans } from './features/board/plans.ts';
import { boardMigrations } from './features/board/tables.ts';
import { type Clock, systemClock } from './platform/clock.ts';
import { ConfigFile } from './platform/config/config-file.ts';
import { type Env, Home } from './platform/config/home.ts';
import { migrate } from './platform/db/migrate.ts';
import { openSqlite } from './platform/db/sqlite.ts';
import { EventLog } from './platform/events/event-log.ts';
import { eventMigrations } from './platform/events/tables.ts';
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
  const config = new ConfigFile(home.configFile);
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
    ...{ home, env, config, clock, db, events, runs },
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

  const worker = work && new Worker(engine, work);
  await worker?.start();

  async function close(): Promise<void> {
    await worker?.stop('now');
    await db.close();
  }
  return { engine, worker, boards, lifecycle, commands, editing, plans, close };
}
