// The landing whose turn it is takes along those that are queued behind it. Their runs stay queued, so a train that
// fails, or is cut off, leaves nothing to undo: each of them then has its own turn.

import { createHash } from 'node:crypto';
import { ignoreRefusal, MusterError } from '../../../contract/errors.ts';
import { listed } from '../../../contract/input.ts';
import type { MergeStyle } from '../../../contract/landing.ts';
import type { CheckResult } from '../../../contract/receipt.ts';
import { LONGEST_TRAIN } from '../../../contract/train.ts';
import { Park } from '../../../engine/runs/lease.ts';
import type { Run } from '../../../engine/runs/run.ts';
import { refusalsOfMessages } from '../../../engine/verify/hooks.ts';
import type { WorkspaceContext } from '../../../engine/workspaces/context.ts';
import { knownSecrets, withoutSecrets } from '../../../engine/workspaces/secrets.ts';
import type { Conflicts, Merge } from '../../../platform/git/merging.ts';
import { commitMessage } from '../../../platform/git/repository.ts';
import type { BoardRecord } from '../../boards/boards.ts';
import { isPersonsMessage, messageOf, withTrailers, writtenMessage } from '../commit-message.ts';
import { mergeStyleFrom, planAndBoardOf } from '../destination.ts';
import { isResolving, resolutionKey } from '../facts.ts';
import { getTask, listTasks, type TaskRecord } from '../tasks.ts';
import { commitsFor, type Wording } from './history.ts';
import { lastLook } from './last-look.ts';
import { waitForLatecomers } from './latecomers.ts';
import type { Move } from './merge.ts';
import { checkMergedTree, passesTogether } from './merged-checks.ts';
import { say } from './phrases.ts';
import type { Piece } from './pieces.ts';
import { queuedLandings } from './waiting-line.ts';
import type { Candidate, Car, Detour, LandingWork } from './work.ts';
import { cannotLand } from './work.ts';

/** A task that is ready to land, as it has just been read. */
interface Passenger {
  task: TaskRecord;
  runId: string;
  piece: Piece;
  style: MergeStyle;
  wording: Wording;
}

const stampOf = (passengers: Passenger[]) =>
  createHash('sha256')
    .update(JSON.stringify(passengers.map(({ runId, piece, style, wording }) => [runId, piece.commit, style, wording])))
    .digest('hex');

/** What two landings must share for one run of the checks to speak for both. */
const lineOf = ({ spec: { workspace, work } }: Run<LandingWork>) =>
  JSON.stringify([
    workspace.target,
    workspace.install,
    workspace.setup,
    workspace.setupEnv,
    workspace.copy,
    work.asPullRequest,
  ]);

const subjectOf = ({ wording }: Passenger) => wording.message.split('\n')[0];

export class Train implements Move {
  readonly reason: string;
  #aboard: Passenger[] = [];
  readonly #refusals = new Map<string, CheckResult | undefined>();

  constructor(
    private readonly context: WorkspaceContext<LandingWork>,
    private readonly board: BoardRecord,
    task: TaskRecord,
  ) {
    this.reason = `muster: land #${task.number}`;
  }

  async #read({ id: runId, taskId, spec: { work } }: Run<LandingWork>): Promise<Passenger | Detour> {
    const { engine, project, workspace } = this.context;
    const task = await getTask(engine.db, taskId ?? '');
    await project.need([work.commit]);
    const piece = await lastLook(this.context, task, work);
    if ('to' in piece) return piece;
    const secrets = await knownSecrets(engine, workspace.spec);
    const signedOff = (text: string) => withoutSecrets(withTrailers(text, task, workspace.spec), secrets);
    const message = signedOff(messageOf(task));
    // This is git's own form, which rules for commit messages let pass.
    const subject = `Merge branch '${task.state.branch ?? piece.commit}' into ${workspace.spec.target}`;
    const mergeMessage = signedOff(commitMessage(subject, message.split('\n')[0]));
    const wording = { taskId: task.id, message, mergeMessage, isWritten: !!writtenMessage(task) };
    return { task, runId, piece, wording, style: mergeStyleFrom(await planAndBoardOf(engine.db, task)) };
  }

  /** Leaves out those whose message the project's hook refuses. An agent's has been through it already. */
  async #withAcceptedMessages(passengers: Passenger[], tip: string): Promise<Passenger[]> {
    const messages = passengers
      .flatMap(({ task, wording }) => (this.board.settings.hooks && isPersonsMessage(task) ? wording.message : []))
      .filter((message) => !this.#refusals.has(message));
    const refusals = messages.length > 0 ? await refusalsOfMessages(this.context, tip, messages) : [];
    for (const [index, message] of messages.entries()) this.#refusals.set(message, refusals[index]);
    const ofHead = this.#refusals.get(passengers[0]?.wording.message ?? '');
    if (ofHead) throw cannotLand(say.messageRefused, ofHead.output);
    return passengers.filter(({ wording }) => !this.#refusals.get(wording.message));
  }

  /** In the queue's order. With `only`, no others are looked at. */
  async #behind(head: Passenger, only?: Car[]): Promise<Passenger[]> {
    const { engine, run } = this.context;
    const most = Math.min(this.board.settings.train_length ?? LONGEST_TRAIN, run.progress.mostCars ?? LONGEST_TRAIN);
    const passengers: Passenger[] = [];
    if (most === 1 || only?.length === 1) return passengers;
    const queued = await queuedLandings(
      engine.db,
      this.board,
      LONGEST_TRAIN,
      only?.map(({ runId }) => runId),
    );
    for (const other of queued) {
      if (passengers.length + 1 >= most) break;
      if (lineOf(other) !== lineOf(run)) continue;
      // What is wrong with another task's work is shown on its own turn.
      const passenger = await this.#read(other).catch(ignoreRefusal);
      if (!passenger || 'to' in passenger) continue;
      if (passenger.style === head.style && !passenger.task.state.reverting) passengers.push(passenger);
    }
    return passengers;
  }

  async candidateOn(tip: string, known: Candidate | undefined): Promise<Candidate | Detour> {
    const head = await this.#read(this.context.run);
    if ('to' in head) return head;

    if (known?.cars) {
      this.#aboard = [head, ...(await this.#behind(head, known.cars))];
      if (known.stamp === stampOf(this.#aboard)) return known;
    }
    const first = await this.#stack(head, tip);
    if (first.conflicts.files.length > 0) throw await this.#refusal(head.task, first.conflicts);
    // A train that has left before, and has failed or been overtaken, has kept its tasks waiting long enough.
    if (!this.context.run.progress.candidate) {
      const { repository } = this.context.workspace;
      const isUpToDate = (await repository.treeOf(first.commit)) === (await repository.treeOf(head.piece.commit));
      await waitForLatecomers(this.context, this.board, { task: head.task, isUpToDate });
    }
    return this.#build(tip, first, await this.#withAcceptedMessages([head, ...(await this.#behind(head))], tip));
  }

  #stack({ piece, style, wording }: Passenger, top: string): Promise<Merge> {
    return commitsFor(this.context.workspace.repository, top, piece, style, wording);
  }

  /** One that conflicts, or adds nothing, is left for its own turn. `first` is the tip with the first passenger. */
  async #build(tip: string, first: Merge, passengers: Passenger[]): Promise<Candidate> {
    const { lease, workspace } = this.context;
    const { repository, spec } = workspace;
    const [aboard, cars] = [[] as Passenger[], [] as Car[]];
    let top = tip;
    for (const passenger of passengers) {
      const { task, runId, piece } = passenger;
      const { commit } = cars.length === 0 ? first : await this.#stack(passenger, top);
      if (commit === top && cars.length > 0) continue;
      aboard.push(passenger);
      cars.push({ taskId: task.id, runId, commit: piece.commit, changes: [top, commit] });
      if (commit === tip) break;
      top = commit;
    }
    this.#aboard = aboard;
    if (cars.length > 1) {
      await lease.write((tx) => lease.record(tx, 'TRAIN_FORMED', { tasks: aboard.map(({ task }) => task.number) }));
      // Only the top is checked, so the merges below it must stay off the target's first-parent line.
      if (aboard[0]?.style === 'merge') {
        const list = aboard.map((passenger) => `- ${subjectOf(passenger)}`).join('\n');
        top = await repository.commit(
          await repository.treeOf(top),
          [tip, top],
          commitMessage(`Merge ${cars.length} tasks into ${spec.target}`, list),
        );
      }
    }
    return { tip, commit: top, cars, stamp: stampOf(aboard) };
  }

  /** Tasks that conflict in the same files go back one at a time. Otherwise each would have to resolve the others' resolutions too. */
  async #refusal(task: TaskRecord, { files, details }: Conflicts): Promise<Error> {
    const { engine, workspace } = this.context;
    const isAhead = (other: TaskRecord) =>
      other.id !== task.id && isResolving(other) && !!other.state.resolves?.some((file) => files.includes(file));
    const others = task.state.skipsTurn
      ? []
      : await listTasks(engine.db, { boardId: task.boardId, status: ['ready', 'running', 'completed'] });
    const ahead = others.find(isAhead);
    const conflict = say.conflicts({ target: workspace.spec.target, files: listed(files, 20) });
    if (!ahead)
      return new MusterError('landing_failed', conflict, { files, output: details.join('\n'), was_behind: true });
    const message = say.behindConflict({ conflict, number: ahead.number });
    return new Park(async (tx) =>
      isAhead(await getTask(tx, ahead.id))
        ? { reason: 'conflict', cause: 'behind_conflict', message, key: resolutionKey(ahead.id) }
        : undefined,
    );
  }

  async check(candidate: Candidate): Promise<CheckResult[] | undefined> {
    const { context, board } = this;
    const [head, ...others] = this.#aboard as [Passenger, ...Passenger[]];
    if (others.length === 0)
      return checkMergedTree(context, head.task, context.run.spec.work, board, candidate, head.piece);
    const results = await passesTogether(
      context,
      this.#aboard.map(({ task }) => task),
      board,
      candidate,
    );
    if (!results) await this.shorten(candidate);
    return results;
  }

  /** Halving ends at a train that passes, or at one task, which is then blamed by the usual rules. */
  async shorten({ cars = [] }: Candidate): Promise<boolean> {
    if (cars.length > 1) await this.context.lease.goOn('deliver', { mostCars: Math.floor(cars.length / 2) });
    return cars.length > 1;
  }
}
