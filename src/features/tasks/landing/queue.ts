import { isDeepStrictEqual } from 'node:util';
import type { ErrorInfo } from '../../../contract/errors.ts';
import type { Landed } from '../../../contract/landing.ts';
import type { Concern } from '../../../contract/receipt.ts';
import type { Unrendered } from '../../../contract/text.ts';
import type { Run } from '../../../engine/runs/run.ts';
import { postMail } from '../../../engine/sessions/inbox.ts';
import { isoTime } from '../../../platform/clock.ts';
import type { Tx } from '../../../platform/db/database.ts';
import type { EventLog } from '../../../platform/events/event-log.ts';
import { fenced, sections } from '../../../platform/models/prompt-text.ts';
import { actingUser } from '../../../platform/users/acting.ts';
import { commentMail, revertedNotice } from '../agent-notes.ts';
import { destinationOf } from '../destination.ts';
import { isProposed, landsUnasked, ownLandedCommit, workedInPlace } from '../facts.ts';
import type { Lifecycle } from '../lifecycle.ts';
import { childrenOf, relativesOf } from '../links.ts';
import type { Approved, Reverting, TaskState, Undone } from '../tables.ts';
import { type TaskRecord, updateTask } from '../tasks.ts';
import { landsWithItsChildren, nextBefore } from './order.ts';

// Which tasks land, and what becomes of one that has tried.

export class LandingQueue {
  constructor(
    private readonly events: EventLog,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** A task has a new result. It lands before it completes, if it is to land and can. `seen` are its last result's concerns. */
  async takeResult(tx: Tx, task: TaskRecord, seen: Unrendered<Concern>[]): Promise<void> {
    const { wantsLanding: wasWanted, concerns } = task.state;
    const hasNothingNew = concerns.every((concern) => seen.some((old) => isDeepStrictEqual(old, concern)));
    // Work that is still landed has only been checked again.
    const wantsLanding = wasWanted ? hasNothingNew : !task.state.landed && (await this.#landsByItself(tx, task));
    if (wantsLanding !== wasWanted)
      await updateTask(tx, task, { state: { wantsLanding, wantedPullRequest: undefined, landerId: null } });
    if (wasWanted && !wantsLanding) await this.#askAgain(tx, task);
    if (await this.#start(tx, task, 'before_completing')) return;
    await this.lifecycle.complete(tx, task);
    await this.offerDescendants(tx, task);
  }

  /** For a completed task whose mode may have changed. */
  async offerByMode(tx: Tx, task: TaskRecord): Promise<void> {
    if (!task.state.landed && !task.state.error && !isProposed(task) && (await this.#landsByItself(tx, task)))
      await this.add(tx, task);
  }

  async #landsByItself(tx: Tx, task: TaskRecord): Promise<boolean> {
    const { hasChanges } = task.state;
    const { mode } = await destinationOf(tx, task);
    return !workedInPlace(task) && landsUnasked(task) && (mode === 'auto' || (mode === 'pr' && hasChanges));
  }

  /** A completed task is to land, at once or after its parents. */
  async add(tx: Tx, task: TaskRecord, approved: Approved | null = null): Promise<void> {
    if (!task.state.wantsLanding) {
      await updateTask(tx, task, {
        state: {
          wantsLanding: true,
          wantedPullRequest: undefined,
          error: null,
          failures: 0,
          approved,
          landerId: actingUser()?.id ?? (isProposed(task) ? task.state.landerId : null),
        },
      });
      await this.lifecycle.record(tx, task, 'LANDING_REQUESTED', {});
    }
    await this.#start(tx, task, 'after_completing');
  }

  async addRevert(tx: Tx, task: TaskRecord, reverting: Reverting): Promise<void> {
    await updateTask(tx, task, {
      state: { reverting, landing: 'after_completing', runId: null, error: null, failures: 0 },
    });
    await this.lifecycle.reconcile(tx, task);
  }

  /** The task no longer holds up those that waited for it. */
  async offerDescendants(tx: Tx, task: TaskRecord): Promise<void> {
    const passesOn = (child: TaskRecord) => child.status === 'completed' && landsWithItsChildren(child);
    for (const child of await relativesOf(tx, task, childrenOf, passesOn))
      if (child.status === 'completed') await this.#start(tx, child, 'after_completing');
  }

  async #start(tx: Tx, task: TaskRecord, landing: NonNullable<TaskState['landing']>): Promise<boolean> {
    if (!task.state.wantsLanding) return false;
    const stacks = (await destinationOf(tx, task)).mode === 'pr';
    if (stacks && !task.state.wantedPullRequest) await updateTask(tx, task, { state: { wantedPullRequest: true } });
    if (!(await nextBefore(tx, task)).every((ancestor) => stacks && isProposed(ancestor))) return false;
    await updateTask(tx, task, { state: { landing, runId: null } });
    await this.lifecycle.reconcile(tx, task);
    return true;
  }

  /** The caller then says what becomes of the task. */
  async stop(tx: Tx, task: TaskRecord): Promise<void> {
    await this.lifecycle.endRun(tx, task, 'cancelled');
    await this.lifecycle.record(tx, task, 'LANDING_CANCELLED', {});
  }

  /** The work is checked, so the task is completed and not cancelled. */
  async cancel(tx: Tx, task: TaskRecord): Promise<void> {
    await this.stop(tx, task);
    const { pullRequest, gathers } = task.state;
    const staysOnForge = gathers || pullRequest?.state === 'open';
    await this.lifecycle.complete(tx, task, {
      wantsLanding: false,
      approved: null,
      ...(!staysOnForge && { byPullRequest: null }),
    });
  }

  async #askAgain(tx: Tx, task: TaskRecord): Promise<void> {
    const work = task.state.approved?.work;
    if (!work) return;
    await updateTask(tx, task, { state: { approved: { work, isOutdated: true } } });
    await this.lifecycle.record(tx, task, 'APPROVAL_OUTDATED', { approved: work.commit });
  }

  async noteLanded(
    tx: Tx,
    task: TaskRecord,
    landed: Omit<Landed, 'at'>,
    landedAs?: string,
    landedChanges?: [string, string],
  ): Promise<void> {
    const { undone, commit, resolves, runId, wantsLanding } = task.state;
    // What someone has merged by hand was not asked of Muster.
    const landerId = (wantsLanding && task.state.landerId) || null;
    if (resolves) await this.lifecycle.releaseThoseBehind(tx, task);
    const wasUndone = !!undone;
    const state = {
      landed: { ...landed, at: isoTime(tx.now) },
      landedAs,
      landedChanges: landedChanges ?? undone?.changes,
      ...(landedAs && commit && !landed.pull_request && { landedAsOthers: { commit, target: landed.target } }),
      undone: null,
      approved: null,
      resolves: null,
      gatheredBy: null,
      landerId,
    };
    await updateTask(tx, task, { state });
    await this.events.append(tx, { boardId: task.boardId, taskId: task.id, runId, userId: landerId }, 'LANDED', {
      target: landed.target,
      commit: landed.commit,
      own_commit: ownLandedCommit(task),
    });
    for (const each of wasUndone ? await relativesOf(tx, task, childrenOf) : []) {
      const { undoneAncestors = [] } = each.state;
      if (undoneAncestors.includes(task.id))
        await updateTask(tx, each, { state: { undoneAncestors: undoneAncestors.filter((id) => id !== task.id) } });
      if (each.state.wait?.cause === 'parent_reverted') await this.lifecycle.follow(tx, each, 'at_once');
    }
  }

  async noteUndone(tx: Tx, task: TaskRecord, { how, changes, revert }: Omit<Undone, 'landed'>): Promise<void> {
    const landed = task.state.landed ?? task.state.undone?.landed;
    if (!landed || task.state.undone?.how === how) return;
    const state = {
      landed: null,
      landedAs: null,
      error: null,
      undone: { how, landed, changes, revert },
      ...(how === 'removed' && { landedAsOthers: null }),
    };
    await updateTask(tx, task, { state });
    await this.lifecycle.record(tx, task, 'LANDING_UNDONE', { target: landed.target, how });
    for (const each of await relativesOf(tx, task, childrenOf)) {
      const { commit, undoneAncestors = [] } = each.state;
      if (commit)
        await updateTask(tx, each, { state: { undoneAncestors: [...new Set([...undoneAncestors, task.id])] } });
    }
    await this.lifecycle.updateChildren(tx, task);
  }

  async onRunEnded(tx: Tx, task: TaskRecord, { outcome, progress: { detour } }: Run): Promise<void> {
    const error = outcome?.status === 'failed' ? outcome.error : undefined;
    if (detour?.to === 'recheck') return this.lifecycle.recheck(tx, task, detour.commit, detour.remade);
    if (detour?.to === 'parents') return this.lifecycle.complete(tx, task);
    if (detour?.to === 'second_look') await this.#askAgain(tx, task);
    const { reverting } = task.state;
    if (error?.code === 'landing_failed' && !reverting) return this.#sendBack(tx, task, error);
    const failures = task.state.failures + 1;
    // Crashes say nothing against the work, so it is only the landing that starts again.
    if (error?.code === 'worker_lost' && failures < task.spec.max_attempts) {
      await updateTask(tx, task, { state: { runId: null, failures } });
      return this.lifecycle.reconcile(tx, task);
    }
    await this.lifecycle.complete(tx, task, { wantsLanding: false, error: error ?? null });
    if (reverting?.reopens && !error) return this.#reopen(tx, task, reverting.reason ?? '');
    await this.offerDescendants(tx, task);
  }

  async #reopen(tx: Tx, task: TaskRecord, text: string): Promise<void> {
    await this.lifecycle.record(tx, task, 'COMMENTED', { text });
    if (task.state.sessionId) await postMail(tx, task.state.sessionId, commentMail({ text }));
    await this.lifecycle.reopen(tx, task);
  }

  /** A target that has moved on costs no attempt. Work that was up to date and still cannot land has failed. */
  async #sendBack(tx: Tx, task: TaskRecord, error: Unrendered<ErrorInfo>): Promise<void> {
    const { sessionId } = task.state;
    await this.lifecycle.record(tx, task, 'LANDING_REFUSED', {
      message: error.message,
      files: (error.files ?? []) as string[],
    });
    if (sessionId && task.spec.agent) await postMail(tx, sessionId, { kind: 'feedback', text: sentBackNotice(error) });
    const { landing, before, undone, resolves } = task.state;
    if (resolves) await this.lifecycle.releaseThoseBehind(tx, task);
    if (undone?.how === 'reverted' && sessionId && task.spec.agent)
      await postMail(tx, sessionId, { kind: 'notice', text: revertedNotice(undone) });
    await this.lifecycle.unfinish(tx, task, {
      error,
      resolves: (error.files as string[] | undefined) ?? null,
      undone: null,
      ...(landing === 'before_completing' && { before }),
    });
    await (error.was_behind ? this.lifecycle.reconcile(tx, task) : this.lifecycle.fail(tx, task, error));
    await this.lifecycle.updateChildren(tx, task);
  }
}

function sentBackNotice({ message, output, files }: Unrendered<ErrorInfo>): string {
  return sections(
    '# Your work could not land',
    message,
    'The target as it is now has been merged into your files. What is on it is other finished work: keep its intent as well as your own, ' +
      'and do not undo it or weaken its tests. Make the two work together, try what bears on that, and call `finish` with a summary of the whole task.',
    // A conflict is described next, as it stands in the agent's own files.
    !files && typeof output === 'string' && output && fenced(output),
  );
}
