// The only place where the parts are wired together.

import { Config } from './contract/config.ts';
import { PROJECT_MCP_FILES } from './contract/mcp.ts';
import { IdleAgentPool } from './engine/agent/acp/idle-pool.ts';
import { Approvals } from './engine/approvals/approvals.ts';
import type { Engine } from './engine/engine.ts';
import { HostCalls } from './engine/hosts/host-calls.ts';
import { Hosts } from './engine/hosts/hosts.ts';
import { installJobQueue } from './engine/hosts/install.ts';
import { JobQueue } from './engine/hosts/job-queue.ts';
import { Listings } from './engine/mcp/servers.ts';
import { Addresses } from './engine/providers/addresses.ts';
import { ProviderPauses } from './engine/providers/pauses.ts';
import { Runs } from './engine/runs/runs.ts';
import { builtInTools } from './engine/tools/built-in.ts';
import { builtInPhases } from './engine/worker/phases.ts';
import { Worker, type WorkerOptions } from './engine/worker/worker.ts';
import { projectCalls } from './engine/workspaces/project-calls.ts';
import { Agents } from './features/agents/agents.ts';
import { listAgentsTool } from './features/agents/list-agents-tool.ts';
import { AgentRemoval } from './features/agents/removal.ts';
import { keepDailyCopies } from './features/backup/daily-copies.ts';
import { allowanceOfTask } from './features/board/allowance.ts';
import { BoardEditing } from './features/board/board-editing.ts';
import { Boards } from './features/board/boards.ts';
import { Commands } from './features/board/commands.ts';
import { Editing } from './features/board/editing.ts';
import { Lifecycle } from './features/board/lifecycle.ts';
import { Outcomes } from './features/board/outcomes.ts';
import { Plans } from './features/board/plans.ts';
import { getTask } from './features/board/tasks.ts';
import { boardTools } from './features/board/tools.ts';
import { Trials } from './features/board/trials.ts';
import { Channels } from './features/chat/channels.ts';
import { Chats } from './features/chat/chats.ts';
import { cacheCalls } from './features/cleanup/caches.ts';
import { Cleanup } from './features/cleanup/cleanup.ts';
import { DelegationInTheLoop } from './features/delegation/in-the-loop.ts';
import { subAgentPhases } from './features/delegation/phases.ts';
import { SubAgents } from './features/delegation/sub-agents.ts';
import { delegationTools } from './features/delegation/tools.ts';
import { ExampleBoard } from './features/demo/example-board.ts';
import { keepAwake } from './features/keep-awake/keep-awake.ts';
import { Targets } from './features/landing/following.ts';
import { landingCalls } from './features/landing/host-calls.ts';
import { landingPhases } from './features/landing/phases.ts';
import { PullRequests } from './features/landing/pull-requests.ts';
import { LandingQueue } from './features/landing/queue.ts';
import { LandingRequests } from './features/landing/requests.ts';
import { watchLandings } from './features/landing/watcher.ts';
import { McpServers } from './features/mcp/mcp-servers.ts';
import { Outbox } from './features/notices/outbox.ts';
import { Webhook } from './features/notices/webhook.ts';
import { plannerPhases } from './features/pipelines/planner.ts';
import { proposalTools } from './features/pipelines/proposal-tools.ts';
import { Proposals } from './features/pipelines/proposals.ts';
import { Templates } from './features/pipelines/templates.ts';
import { Providers } from './features/settings/providers.ts';
import { Settings } from './features/settings/settings.ts';
import { Sharing } from './features/sharing/sharing.ts';
import { REPOSITORY_FOLDERS, Skills } from './features/skills/skills.ts';
import { TelegramListener } from './features/telegram/listener.ts';
import { TelegramSender } from './features/telegram/sender.ts';
import { migrations } from './migrations.ts';
import type { Clock } from './platform/clock.ts';
import { ConfigFile } from './platform/config/config-file.ts';
import { type Env, Home } from './platform/config/home.ts';
import { migrate } from './platform/db/migrate.ts';
import { openDatabase } from './platform/db/open.ts';
import { Drafts } from './platform/events/drafts.ts';
import { EventLog } from './platform/events/event-log.ts';
import { Models } from './platform/models/models.ts';
import { probeSandbox, type SandboxSupport } from './platform/shell/sandbox.ts';

export interface AppOptions {
  env: Env;
  /** Default: the database's. */
  clock?: Clock;
  /** For a worker, the one with its own data folder. */
  home?: Home;
  /** Without this the app only reads and writes the board, and runs nothing. */
  work?: WorkerOptions;
}

export type App = Awaited<ReturnType<typeof openApp>>;

export async function openApp({ env, clock: givenClock, home = new Home(env), work }: AppOptions) {
  const isWorker = work?.role === 'worker';
  const config = new ConfigFile(home.configFile, Config, undefined, isWorker ? home.sharedConfigFile : undefined);
  const models = new Models(home, config, env, givenClock);
  const agents = new Agents(home, models, env);
  const skills = new Skills(home);
  const db = await openDatabase(home, env, givenClock);
  const { clock } = db;
  const hosts = new Hosts(home, db);
  try {
    await migrate(db, migrations);
    if (hosts.areMany) await installJobQueue(db, env.MUSTER_DATABASE_URL ?? '');
  } catch (error) {
    await db.close();
    throw error;
  }

  const events = new EventLog(db);
  const jobs = hosts.areMany ? new JobQueue(hosts) : undefined;
  const runs: Runs = new Runs(events, hosts.ownId, jobs, async (tx, run, before) => {
    if (run.outcome) await approvals.withdraw(tx, run);
    if (run.outcome) tx.afterCommit(() => void engine.idleAgents.close(run.id));
    if (run.outcome && run.spec.work.kind === 'sub_agent') await subAgents.onRunEnded(tx, run);
    if (run.taskId && run.spec.work.kind !== 'planner') await outcomes.onRunChanged(tx, run.taskId, run, before);
    if (run.chatId) await chats.onRunChanged(tx, run.chatId, run);
  });
  const approvals = new Approvals(events, runs);
  let sandbox: SandboxSupport | undefined;
  const engine: Engine = {
    ...{ home, env, config, models, clock, db, events, runs, approvals, hosts, jobs },
    hostCalls: new HostCalls(db, hosts),
    projectPaths: [...REPOSITORY_FOLDERS, ...PROJECT_MCP_FILES],
    catchUp: () => sharing.sync(),
    drafts: new Drafts(),
    addresses: new Addresses(),
    pauses: new ProviderPauses(events, runs),
    tools: [...builtInTools],
    phases: { ...builtInPhases, sub_agent: subAgentPhases, planner: plannerPhases, landing: {} },
    profileOf: (id) => agents.profileOf(id),
    mcpServersFor: (profile, boardId) => mcpServers.usableBy(profile, boardId),
    mcpListings: new Listings(clock),
    idleAgents: new IdleAgentPool(clock),
    skillsIn: (folder) => skills.list(folder),
    async allowanceOf(reader, run) {
      if (run.spec.work.kind === 'planner') return proposals.allowanceOf(reader, run);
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

  const sharing = new Sharing(engine, isWorker);
  await sharing.sync();
  const subAgents = new SubAgents(engine);
  const delegation = new DelegationInTheLoop(subAgents, agents);
  const boards = new Boards(engine);
  const lifecycle = new Lifecycle(engine, boards, agents);
  const queue = new LandingQueue(engine, lifecycle);
  const outcomes = new Outcomes(lifecycle, queue);
  const commands = new Commands(engine, lifecycle, queue);
  const landings = new LandingRequests(engine, lifecycle, boards, commands, queue);
  const targets = new Targets(engine, boards, lifecycle, queue);
  const trials = new Trials(engine, boards);
  const pullRequests = new PullRequests(engine, boards, lifecycle, queue);
  const editing = new Editing(engine, lifecycle, agents);
  const plans = new Plans(engine, boards, lifecycle, commands, editing, agents, queue);
  const boardEditing = new BoardEditing(engine, boards, lifecycle);
  const settings = new Settings(engine, agents);
  const providers = new Providers(engine, settings, agents);
  const example = new ExampleBoard(engine, boards, plans);
  const templates = new Templates(skills, agents);
  const proposals = new Proposals(engine, boards, agents);
  const chats = new Chats(engine, agents);
  const channels = new Channels(engine, agents, chats);
  const mcpServers = new McpServers(engine, boards);
  const outbox = new Outbox(engine);
  const [webhook, telegram] = [new Webhook(engine), new TelegramSender(engine)];
  const telegramListener = new TelegramListener(engine, telegram, outbox, channels, agents);
  outbox.senders.push(webhook, telegram);
  const cleanup = new Cleanup(engine, boards, isWorker);
  const agentRemoval = new AgentRemoval(engine, agents, chats, lifecycle);
  engine.phases.landing = landingPhases(boards, queue, pullRequests);
  Object.assign(
    engine.hostCalls.kinds,
    projectCalls(engine),
    landingCalls(engine, pullRequests, targets),
    cacheCalls(engine),
  );
  engine.tools.push(
    ...boardTools(boards, editing, agents),
    listAgentsTool(agents),
    ...delegationTools(subAgents, agents),
    ...proposalTools(agents),
  );

  const eventsBefore = await events.lastId();
  const worker = work && new Worker(engine, work);
  // A worker has no repository of the user's, and tells nobody outside.
  const serving = isWorker ? undefined : work;
  const closed = new AbortController();
  if (serving) await example.resume();
  const stopHostCalls = work && engine.hostCalls.serve(work.onFault);
  const stopSharing = work && hosts.areMany ? sharing.watch(work.onFault) : undefined;
  const sharingDrafts = work && hosts.areMany && engine.drafts.share(db, closed.signal);
  const stopSending = serving && (await outbox.start(serving.onFault));
  await worker?.start();
  if (work) void cleanup.keepCollecting(work.onFault);
  const stopListening = serving && serving.role !== 'run' ? telegramListener.start(serving.onFault) : undefined;
  const stopCopying = work && keepDailyCopies(engine, work.onFault);
  const stopKeepingAwake = work && worker && keepAwake(engine, worker, work.onFault);
  const stopWatching = work && settings.watch(work.onFault);
  const stopWatchingLandings = serving && watchLandings(engine, pullRequests, targets, serving.onFault);

  async function close(): Promise<void> {
    await Promise.all([
      cleanup.close(),
      stopKeepingAwake?.(),
      trials.close(),
      stopWatching?.(),
      worker?.close(),
      stopWatchingLandings?.(),
      stopListening?.(),
    ]);
    await lifecycle.tidying;
    closed.abort();
    await Promise.all([engine.idleAgents.closeAll(), mcpServers.close(), stopSending?.()]);
    await Promise.all([stopHostCalls?.(), stopSharing?.(), sharingDrafts]);
    await example.close();
    await stopCopying?.();
    await db.close();
  }
  return {
    ...{ engine, worker, close, eventsBefore, cleanup },
    ...{ boards, boardEditing, lifecycle, commands, editing, plans, settings, providers, example },
    ...{ agents, agentRemoval, chats, channels, landings, pullRequests, targets, trials, subAgents },
    ...{ skills, templates, proposals, mcpServers, outbox, webhook, telegram, telegramListener },
  };
}
