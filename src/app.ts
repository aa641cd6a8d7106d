import { Lingering } from './engine/acp/lingering.ts';
import { Listings } from './engine/mcp/servers.ts';
import { McpServers } from './features/mcp/mcp-servers.ts';
import { Outbox } from './features/notices/outbox.ts';
import { noticeMigrations } from './features/notices/tables.ts';
import { Webhook } from './features/notices/webhook.ts';
import { plannerPhases } from './features/pipelines/planner.ts';
import { proposalTools } from './features/pipelines/proposal-tools.ts';
import { Proposals } from './features/pipelines/proposals.ts';
import { proposalMigrations } from './features/pipelines/tables.ts';
import { Templates } from './features/pipelines/templates.ts';
import { Skills } from './features/skills/skills.ts';
import { TelegramListener } from './features/telegram/listener.ts';
import { TelegramOutlet } from './features/telegram/outlet.ts';
// The only place where the parts are wired together.

import { Config } from './contract/config.ts';
import { Approvals } from './engine/approvals/approvals.ts';
import { approvalMigrations } from './engine/approvals/tables.ts';
import { budgetMigrations } from './engine/budgets/tables.ts';
import type { Engine } from './engine/engine.ts';
import { ProviderPauses } from './engine/providers/pauses.ts';
import { providerMigrations } from './engine/providers/tables.ts';
import { Runs } from './engine/runs/runs.ts';
import { runMigrations } from './engine/runs/tables.ts';
import { sessionMigrations } from './engine/sessions/tables.ts';
import { builtInTools } from './engine/tools/built-in.ts';
import { builtInPhases } from './engine/worker/phases.ts';
import { Worker, type WorkerOptions } from './engine/worker/worker.ts';
import { workspaceMigrations } from './engine/workspaces/tables.ts';
import { Agents } from './features/agents/agents.ts';
import { listAgentsTool } from './features/agents/list-agents-tool.ts';
import { AgentRemoval } from './features/agents/removal.ts';
import { allowanceOfTask } from './features/board/allowance.ts';
import { BoardEditing } from './features/board/board-editing.ts';
import { Boards } from './features/board/boards.ts';
import { Commands } from './features/board/commands.ts';
import { Editing } from './features/board/editing.ts';
import { Lifecycle } from './features/board/lifecycle.ts';
import { Outcomes } from './features/board/outcomes.ts';
import { Plans } from './features/board/plans.ts';
import { boardMigrations } from './features/board/tables.ts';
import { getTask } from './features/board/tasks.ts';
import { boardTools } from './features/board/tools.ts';
import { Channels } from './features/chat/channels.ts';
import { Chats } from './features/chat/chats.ts';
import { chatMigrations } from './features/chat/tables.ts';
import { DelegationInTheLoop } from './features/delegation/in-the-loop.ts';
import { subAgentPhases } from './features/delegation/phases.ts';
import { SubAgents } from './features/delegation/sub-agents.ts';
import { delegationMigrations } from './features/delegation/tables.ts';
import { delegationTools } from './features/delegation/tools.ts';
import { ExampleBoard } from './features/demo/example-board.ts';
import { landingPhases } from './features/landing/phases.ts';
import { PullRequests } from './features/landing/pull-requests.ts';
import { LandingQueue } from './features/landing/queue.ts';
import { LandingRequests } from './features/landing/requests.ts';
import { watchLandings } from './features/landing/watcher.ts';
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
  ...approvalMigrations,
  ...boardMigrations,
  ...chatMigrations,
  ...delegationMigrations,
  ...proposalMigrations,
  ...noticeMigrations,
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
  const agents = new Agents(home, models, env);
  const skills = new Skills(home);
  const db = env.MUSTER_DATABASE_URL
    ? (await import('./platform/db/postgres.ts')).openPostgres(env.MUSTER_DATABASE_URL, clock)
    : openSqlite(home.databaseFile, clock);
  await migrate(db, migrations).catch(async (error) => {
    await db.close();
    throw error;
  });

  const events = new EventLog(db);
  const runs: Runs = new Runs(events, async (tx, run, before) => {
    if (run.outcome) await approvals.withdraw(tx, run);
    if (run.outcome) tx.afterCommit(() => void engine.lingering.close(run.id));
    if (run.outcome && run.job.work.kind === 'sub_agent') await subAgents.onRunEnded(tx, run);
    if (run.taskId && run.job.work.kind !== 'planner') await outcomes.onRunChanged(tx, run.taskId, run, before);
    if (run.chatId) await chats.onRunChanged(tx, run.chatId, run);
  });
  const approvals = new Approvals(events, runs);
  let sandbox: SandboxSupport | undefined;
  const engine: Engine = {
    ...{ home, env, config, models, clock, db, events, runs, approvals },
    drafts: new Drafts(),
    pauses: new ProviderPauses(events, runs),
    tools: [...builtInTools],
    phases: { ...builtInPhases, sub_agent: subAgentPhases, planner: plannerPhases, landing: {} },
    profileOf: (id) => agents.profileOf(id),
    mcpServersFor: (profile, boardId) => mcpServers.usableBy(profile, boardId),
    mcpListings: new Listings(clock),
    lingering: new Lingering(clock),
    skillsIn: (folder) => skills.list(folder),
    async allowanceOf(reader, run) {
      if (run.job.work.kind === 'planner') return proposals.allowanceOf(reader, run);
      return run.taskId
        ? allowanceOfTask(engine, reader, await getTask(reader, run.taskId))
        : chats.allowanceOf(reader, run.chatId ?? '');
    },
    get delegation() {
      return delegation;
    },
    // A missing sandbox is looked for again each time, so that installing one needs no restart.
    async sandboxSupport() {
      if (!sandbox || sandbox.kind === 'none') sandbox = await probeSandbox(env);
      return sandbox;
    },
  };

  const subAgents = new SubAgents(engine);
  const delegation = new DelegationInTheLoop(subAgents, agents);
  const boards = new Boards(engine);
  const lifecycle = new Lifecycle(engine, boards, agents);
  const queue = new LandingQueue(engine, lifecycle);
  const outcomes = new Outcomes(lifecycle, queue);
  const commands = new Commands(engine, lifecycle, queue);
  const landings = new LandingRequests(boards, commands, queue);
  const pullRequests = new PullRequests(engine, boards, lifecycle, queue);
  const editing = new Editing(engine, lifecycle, agents);
  const plans = new Plans(engine, boards, lifecycle, commands, editing, agents, queue);
  const boardEditing = new BoardEditing(engine, boards, lifecycle);
  const settings = new Settings(engine, agents);
  const providers = new Providers(engine, settings);
  const example = new ExampleBoard(engine, boards, plans);
  const templates = new Templates(skills, agents);
  const proposals = new Proposals(engine, boards, agents);
  const chats = new Chats(engine, agents);
  const channels = new Channels(engine, agents, chats);
  const mcpServers = new McpServers(engine, boards);
  const outbox = new Outbox(engine);
  const [webhook, telegram] = [new Webhook(engine), new TelegramOutlet(engine)];
  const telegramListener = new TelegramListener(engine, telegram, outbox, channels, agents);
  outbox.outlets.push(webhook, telegram);
  const agentRemoval = new AgentRemoval(engine, agents, chats, lifecycle);
  engine.phases.landing = landingPhases(boards, queue, pullRequests);
  engine.tools.push(
    ...boardTools(boards, editing, agents),
    listAgentsTool(agents),
    ...delegationTools(subAgents, agents),
    ...proposalTools(agents),
  );

  const worker = work && new Worker(engine, work);
  if (worker) await example.resume();
  const stopSending = work && (await outbox.start(work.onFault));
  await worker?.start();
  const stopListening = work && !work.onlyNamedLanes ? telegramListener.start(work.onFault) : undefined;
  const stopWatching = work && settings.watch(work.onFault);
  const stopWatchingLandings = work && watchLandings(engine, pullRequests, work.onFault);

  async function close(): Promise<void> {
    stopWatching?.();
    await Promise.all([worker?.stop('now'), stopWatchingLandings?.(), stopListening?.()]);
    await Promise.all([engine.lingering.closeAll(), mcpServers.close(), stopSending?.()]);
    await example.close();
    await db.close();
  }
  return {
    ...{ engine, worker, close },
    ...{ boards, boardEditing, lifecycle, commands, editing, plans, settings, providers, example },
    ...{ agents, agentRemoval, chats, channels, landings, pullRequests, subAgents },
    ...{ skills, templates, proposals, mcpServers, outbox, webhook, telegram, telegramListener },
  };
}
