// Starting, resuming and ending sub-agents. Each is a session with a run of its own, made when it is asked for;
// one that comes after others is parked until they have completed.

import { type Budget, type BudgetChanges, changedBudget, isInDollars, narrowed } from '../../contract/budget.ts';
import { ifUsable, MusterError } from '../../contract/errors.ts';
import { defaults } from '../../contract/plan.ts';
import { type Check, criteriaOf } from '../../contract/receipt.ts';
import type { CancelStrategy, DelegationMode } from '../../contract/sub-agent.ts';
import { habitsOf, programName } from '../../engine/agent/acp/programs/habits.ts';
import { capsOn } from '../../engine/budgets/limits.ts';
import { costlessProblem } from '../../engine/budgets/reported.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Allowance } from '../../engine/runs/hooks.ts';
import { descendantsOf, getRun, liveRunOf } from '../../engine/runs/queries.ts';
import type { Run } from '../../engine/runs/run.ts';
import { childrenKey } from '../../engine/runs/runs.ts';
import type { Gate, ModelWork, RunSpec } from '../../engine/runs/spec.ts';
import { isOfKind } from '../../engine/sessions/entry.ts';
import { type Mail, postMail } from '../../engine/sessions/inbox.ts';
import { ToolError } from '../../engine/sessions/tool-error.ts';
import { cancelRun } from '../../engine/worker/control.ts';
import type { WorkspaceContext } from '../../engine/workspaces/context.ts';
import { prepareWorkspace } from '../../engine/workspaces/prepare.ts';
import { scratchSpec } from '../../engine/workspaces/scratch.ts';
import type { Tx } from '../../platform/db/database.ts';
import { toJson } from '../../platform/db/schema.ts';
import { newRowId } from '../../platform/ids.ts';
import { hasPrice } from '../../platform/models/usage.ts';
import { admit } from './admission.ts';
import {
  dueAmong,
  findMembers,
  getMember,
  hasFallen,
  isLive,
  type Member,
  updateMember,
  waitsForSiblings,
} from './members.ts';
import { say } from './phrases.ts';
import type { Assignment, Returned, SubAgentRow, SubAgentWork } from './tables.ts';
import { STALE_FILES } from './wording.ts';

export interface Wanted {
  key?: string;
  prompt: string;
  /** Default: the agent that asks. */
  agentId?: string;
  /** Keys of others in the same request. */
  after: string[];
  checks: Check[];
  budget: Budget;
}

export interface Group extends Pick<Assignment, 'mode' | 'fork' | 'by'> {
  id: string;
}

/** Commits the files as they stand, for sub-agents to start from. */
export async function forkOf(context: WorkspaceContext, groupId: string): Promise<string> {
  // A chat has no repository until it needs one.
  if (!context.record?.start) await prepareWorkspace(context);
  // A sub-agent that has no files yet passes on those of its own parent.
  if (!context.workspace.spec.clonedFrom || !context.start.pending) await context.readiness.needSetUp();
  const { workspace, sandbox, start } = context;
  const { repository } = workspace;
  const tree = start.pending
    ? await repository.treeOf(start.pending)
    : await sandbox.whileFrozen(() => workspace.snapshots.filesNow(start));
  let fork = start.commit;
  if (tree === (await repository.treeOf(fork))) await repository.keep(fork);
  else {
    fork = await repository.commit(tree, [start.commit], 'The files when the work was delegated');
    await repository.setRef(`refs/muster/${workspace.spec.id}/forks/${groupId}`, fork);
  }
  await context.project.share([fork]);
  return fork;
}

function gateFor({ gate }: RunSpec, { prompt, checks }: Wanted, work: SubAgentWork): Gate {
  const isVerified = work.mode === 'verified';
  const { agentId, model, fallbackModels, approve } = work;
  const judge = gate?.verifier ?? { agentId, model, fallbackModels, approve, usesInstructions: false };
  return {
    checks,
    isVerified,
    maxRounds: gate?.maxRounds ?? defaults.max_verification_rounds,
    verifier: isVerified || criteriaOf(checks).length > 0 ? { ...judge, asked: prompt } : undefined,
  };
}

export class SubAgents {
  constructor(private readonly engine: Engine) {}

  /** `splitter` is given when a member of a swarm adds to it: the new ones then work for its parent. */
  async start(
    tx: Tx,
    context: WorkspaceContext,
    group: Group,
    wanted: Wanted[],
    splitter?: Member,
  ): Promise<{ id: string; key: string }[]> {
    const { run, session, lease } = context;
    if (run.stop) throw new ToolError('You have been asked to stop, so no sub-agent was started.');
    const existing = await findMembers(tx, { account_id: run.accountId });
    const above = run.spec.lineage?.slice(0, splitter ? -1 : undefined) ?? [];
    const allowance = await this.engine.runs.allowanceOf(tx, run);
    admit(run, allowance, existing, wanted.length, above.length + 1);

    const spawner_id = run.parentId ? session.id : null;
    const asker = splitter ?? (spawner_id ? await getMember(tx, spawner_id) : undefined);
    const own = session.entries
      .filter(isOfKind('person'))
      .flatMap(({ message }) => (message.from ? [] : (message.forModel ?? message.text)));
    const named = wanted.map((each, index) => ({
      ...each,
      id: newRowId('session'),
      key: each.key ?? `agent-${existing.length + index + 1}`,
    }));
    const members = named.map((each) => {
      const after = named.flatMap((other) => (each.after.includes(other.key) ? other.id : []));
      return {
        ...each,
        after,
        spec: this.#runSpecFor(context, group.mode, { ...each, after }, above, !!splitter),
      };
    });
    for (const { spec } of members) this.#refuseUnpriced({ ...run, spec }, allowance);
    for (const [index, { id, key, prompt, after, spec }] of members.entries()) {
      const child = await this.engine.runs.createChild(tx, run, {
        sessionId: id,
        spec,
        actor: key,
        wait: after.length > 0 ? waitsForSiblings(id) : undefined,
      });
      const { mode, fork, by } = group;
      const { agentId } = spec.work as SubAgentWork;
      const notes = [...(asker?.notes ?? []), ...own];
      const row: SubAgentRow = {
        id,
        spawner_id,
        parent_session_id: splitter?.parent_session_id ?? session.id,
        parent_id: splitter ? splitter.parent_id : spawner_id,

        group_id: group.id,
        account_id: run.accountId,
        task_id: run.taskId,
        chat_id: run.chatId,
        run_id: child.id,

        is_reported: 0,
        returned: toJson<Returned | null>(null),
        ordinal: existing.length + index,
        created_at: tx.now,
        assignment: toJson<Assignment>({
          mode,
          key,
          prompt,
          agentId,
          after,
          fork,
          notes,
          seq: session.entries.length,
          by,
        }),
      };
      await tx.rows('sub_agents').insert(row);
    }
    await lease.record(tx, 'DELEGATED', { mode: group.mode, keys: named.map(({ key }) => key), by: group.by });
    return named.map(({ id, key }) => ({ id, key }));
  }

  #runSpecFor(
    { run }: WorkspaceContext,
    mode: DelegationMode,
    wanted: Wanted & { id: string },
    above: NonNullable<RunSpec['lineage']>,
    isSibling: boolean,
  ): RunSpec {
    const asking = run.spec.work as ModelWork;
    const own = this.engine.profileOf(asking.agentId);
    const other = wanted.agentId && wanted.agentId !== own.id ? this.engine.profileOf(wanted.agentId) : undefined;
    const work: SubAgentWork = {
      kind: 'sub_agent',
      mode,
      agentId: (other ?? own).id,
      model: other?.model ? null : (asking.model ?? own.model),
      fallbackModels: other?.model ? undefined : (asking.fallbackModels ?? own.fallbackModels ?? undefined),
      // Handing a call to a sub-agent gets around no approval.
      approve: [...new Set([...own.approve, ...asking.approve])],
    };
    const inherited = (isSibling && run.spec.lineage?.at(-1)?.budget) || {};
    const budget = narrowed(narrowed(inherited, other?.budget ?? {}), wanted.budget);
    const spec = run.spec.workspace;
    // What the one before it has installed is in that one's folder.
    const before = wanted.after.toReversed().map((id) => ({ id, inPlace: false }));
    const clonedFrom = [...before, { id: spec.id, inPlace: spec.inPlace }, ...(spec.clonedFrom ?? [])];
    return {
      title: run.spec.title,
      work,
      gate: gateFor(run.spec, wanted, work),
      workspace: { ...scratchSpec(spec, wanted.id), clonedFrom },
      lineage: [...above, { id: wanted.id, budget }],
    };
  }

  /** A sub-agent with a dollar cap and no price would only wait for a person, and its parent with it. */
  #refuseUnpriced(child: Run, allowance: Allowance): void {
    const { agentId, model: chosen } = child.spec.work as SubAgentWork;
    const { acp, model: usual } = this.engine.profileOf(agentId);
    if (!capsOn(child, allowance, 0).some(({ limit }) => isInDollars(limit))) return;
    if (acp && habitsOf(acp).reportsCost === false)
      throw new ToolError(`No sub-agent was started. ${costlessProblem(programName(acp))}`);
    const model = !acp && ifUsable(() => this.engine.models.resolve(chosen ?? usual));
    if (model && !hasPrice(model))
      throw new ToolError(
        `No sub-agent was started. ${model.name} has no known price, so a cap in dollars cannot hold. Choose another agent, or set no such cap.`,
      );
  }

  async cancel(tx: Tx, member: Member, strategy: CancelStrategy, by: 'person' | 'agent'): Promise<void> {
    if (!isLive(member)) throw new MusterError('illegal_move', say.alreadyEnded({ key: member.key }));
    await cancelRun(this.engine, tx, member.run, strategy, by);
  }

  /** Lets one that has ended go on in the same conversation and files, and after it those that were skipped for it. */
  async resume(tx: Tx, member: Member, mail: Mail | undefined, changes?: BudgetChanges): Promise<void> {
    const { key, run, parent_id, chat_id } = member;
    if (isLive(member)) throw new MusterError('illegal_move', say.notEnded({ key }));
    const group = await findMembers(tx, { group_id: member.group_id });
    const missing = group.find((other) => member.after.includes(other.id) && hasFallen(other));
    if (missing) throw new MusterError('illegal_move', say.parentIncomplete({ key, parent: missing.key }));
    if (run.outcome?.status === 'completed' && !mail) throw new MusterError('illegal_move', say.needsText({ key }));
    const parent =
      (await liveRunOf(tx, member.parent_session_id)) ??
      (chat_id && !parent_id ? await getRun(tx, run.parentId ?? '') : undefined);
    if (!parent || parent.stop?.strategy === 'graceful')
      throw new MusterError(
        'illegal_move',
        say.nobodyWaits({ key, owner: parent_id ? say.subAgentAbove : say.itsTask }),
      );

    const why =
      run.outcome?.status === 'failed' ? `You were stopped: ${run.outcome.error.message}` : 'You were stopped.';
    if (run.phase !== 'prepare' && run.outcome?.status !== 'completed')
      await postMail(tx, member.id, { kind: 'notice', text: `${why} You may now go on from where you were.` });
    if (run.outcome?.status === 'completed') await postMail(tx, member.id, { kind: 'notice', text: STALE_FILES });
    if (mail) await postMail(tx, member.id, mail);
    const lineage = run.spec.lineage?.map((each) =>
      each.id === member.id ? { ...each, budget: changedBudget(each.budget, changes) } : each,
    );
    const revived = new Set(group.filter(({ id }) => id === member.id));
    for (const each of revived) {
      const spec = each.id === member.id ? { ...run.spec, lineage } : each.run.spec;
      const wait = each.after.length > 0 && each.id !== member.id ? waitsForSiblings(each.id) : undefined;
      const next = await this.engine.runs.createChild(tx, parent, { sessionId: each.id, spec, actor: each.key, wait });
      await updateMember(tx, each, { run_id: next.id, is_reported: 0 });
      for (const other of group) {
        const isFree = group.every(
          (before) => !other.after.includes(before.id) || !hasFallen(before) || revived.has(before),
        );
        if (
          other.after.includes(each.id) &&
          isFree &&
          other.run.outcome?.status === 'cancelled' &&
          other.run.phase === 'prepare'
        )
          revived.add(other);
      }
    }
  }

  async onRunEnded(tx: Tx, run: Run): Promise<void> {
    const { sessionId, outcome } = run;
    const { runs } = this.engine;
    const member = await getMember(tx, sessionId);
    const { group_id, parent_session_id } = member;
    const group = await findMembers(tx, { group_id });
    const cause = outcome?.status === 'cancelled' && outcome.cause === 'parent' ? 'parent' : 'skipped';
    for (const next of group.filter(
      (other) => other.after.includes(sessionId) && isLive(other) && other.run.phase === 'prepare',
    )) {
      if (hasFallen(member)) await runs.end(tx, next.run, { status: 'cancelled', cause });
      else if (!group.some((other) => next.after.includes(other.id) && isLive(other)))
        await runs.wakeWaitingFor(tx, waitsForSiblings(next.id).key ?? '');
    }
    if (!group.some(isLive)) await runs.wakeWaitingFor(tx, childrenKey(group_id));
    if (dueAmong(group).length > 0) await runs.wakeWaitingFor(tx, childrenKey(parent_session_id));
    await runs.endAll(tx, await descendantsOf(tx, run));
  }
}
