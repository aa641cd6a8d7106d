import { MusterError } from '../../contract/errors.ts';
import type { NewProposal, Proposal } from '../../contract/pipeline.ts';
import type { Unrendered } from '../../contract/text.ts';
import { nothingSpent, spentBy } from '../../engine/budgets/ledger.ts';
import type { Engine } from '../../engine/engine.ts';
import { getRun } from '../../engine/runs/queries.ts';
import { CHAT_LANE, PREPARING, type Run } from '../../engine/runs/run.ts';
import type { RunSpec } from '../../engine/runs/spec.ts';
import { waitingView } from '../../engine/runs/standing.ts';
import { scratchSpec } from '../../engine/workspaces/scratch.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { newRowId } from '../../platform/ids.ts';
import type { Agents } from '../agents/agents.ts';
import { type Boards, boardWorkspace } from '../boards/boards.ts';
import { refuseToDecompose } from '../plans/decomposition.ts';
import { parentsOf } from '../tasks/links.ts';
import { getTask } from '../tasks/tasks.ts';
import { say } from './phrases.ts';
import { type PlannerWork, wishText } from './planner.ts';
import type { ProposalRow } from './tables.ts';

// Specify and Decompose. A proposal is a run, paid for by its card or else by the board, and it waits for a person to take it up.

const TITLE_CHARACTERS = 80;

function stateOf({ status, outcome, wait }: Run): Unrendered<Proposal>['state'] {
  if (outcome) return outcome.status === 'completed' ? 'ready' : outcome.status === 'failed' ? 'failed' : 'stopped';
  return status === 'running' ? status : waitingView(wait) ? 'waiting' : 'queued';
}

export class Proposals {
  constructor(
    private readonly engine: Engine,
    private readonly boards: Boards,
    private readonly agents: Agents,
  ) {}

  /** With `hasOwnLane`, a process can work on it and on nothing else. */
  async request(
    tx: Tx,
    boardId: string,
    { kind, text, task: taskId, agent, model }: NewProposal,
    hasOwnLane: boolean,
  ): Promise<string> {
    const { events, runs } = this.engine;
    const board = await this.boards.get(tx, boardId);
    const task = taskId === undefined ? undefined : await getTask(tx, taskId);
    if (task && task.boardId !== boardId) throw new MusterError('not_found', say.noTask({ id: taskId }));
    if (task) refuseToDecompose(task);
    // A card has one proposal of each kind.
    for (const earlier of task ? await this.list(tx, boardId) : [])
      if (earlier.task_id === task?.id && earlier.kind === kind) await this.dismiss(tx, earlier.id);

    const comments = task ? await events.list(tx, { taskId: task.id, kinds: ['COMMENTED'], limit: 100 }) : [];
    const brief = wishText({
      proposes: kind,
      text,
      task,
      board,
      parents: task ? await parentsOf(tx, task.id) : [],
      comments: comments.flatMap((event) => (event.kind === 'COMMENTED' ? event.data.text : [])),
      agents: this.agents.discoverableBy(this.agents.defaultId),
    });
    const id = newRowId('session');
    const agentId = this.agents.choose(agent ?? task?.spec.agent ?? undefined);
    const spec: RunSpec<PlannerWork> = {
      title:
        task?.spec.title ??
        [...(text ?? '').slice(0, 1000).replaceAll(/\s+/g, ' ')].slice(0, TITLE_CHARACTERS).join(''),
      work: {
        kind: 'planner',
        proposes: kind,
        brief,
        agentId,
        model: model ?? task?.spec.model ?? null,
        approve: board.settings.approve,
      },
      workspace: scratchSpec(boardWorkspace(id, board)),
    };
    const order = { lane: hasOwnLane ? id : CHAT_LANE, priority: 0, age: tx.now, ordinal: 0, suspended: false };
    const run = await runs.create(tx, {
      sessionId: id,
      boardId,
      taskId: task?.id ?? null,
      chatId: null,
      actor: 'planner',
      spec,
      ...order,
    });
    await tx.rows('proposals').insert({ id, board_id: boardId, run_id: run.id, is_dismissed: 0, created_at: tx.now });
    return id;
  }

  async #row(reader: Reader, id: string): Promise<ProposalRow> {
    const row = await reader.rows('proposals', { id }).first();
    if (!row) throw new MusterError('not_found', say.noProposal({ id }));
    return row;
  }

  async get(reader: Reader, id: string): Promise<Unrendered<Proposal>> {
    const { board_id, run_id, created_at } = await this.#row(reader, id);
    const run = await getRun(reader, run_id);
    const { outcome, spec, wait } = run;
    const claim = outcome?.status === 'completed' ? outcome.claim : undefined;
    const { task = null, plan = null } = (claim?.metadata ?? {}) as Partial<Unrendered<Proposal>>;
    return {
      id,
      board_id,
      task_id: run.taskId,
      kind: (spec.work as PlannerWork).proposes,
      title: spec.title,
      state: stateOf(run),
      activity: run.status === 'running' ? (run.activity ?? PREPARING) : null,
      waiting: waitingView(wait),
      error: outcome?.status === 'failed' ? outcome.error : (wait?.error ?? null),
      task,
      plan,
      notes: claim?.summary ?? '',
      spent: (await spentBy(reader, 'run_id', [run_id])).get(run_id) ?? nothingSpent,
      created_at: isoTime(created_at),
    };
  }

  async list(reader: Reader, board_id: string): Promise<Unrendered<Proposal>[]> {
    const proposals: Unrendered<Proposal>[] = [];
    for (const { id } of await reader.rows('proposals', { board_id, is_dismissed: 0 }).all('created_at'))
      proposals.push(await this.get(reader, id));
    return proposals;
  }

  async dismiss(tx: Tx, id: string): Promise<void> {
    const { runs } = this.engine;
    const run = await getRun(tx, (await this.#row(tx, id)).run_id);
    await runs.end(tx, run, { status: 'cancelled' });
    await tx.rows('proposals', { id }).update({ is_dismissed: 1 });
    await runs.record(tx, run, 'PROPOSAL_DISMISSED', {});
  }
}
