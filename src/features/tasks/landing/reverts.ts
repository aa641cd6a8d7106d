// A revert is a landing of the opposite changes. It takes its turn in the queue, and is checked like any other.

import { MusterError } from '../../../contract/errors.ts';
import { listed } from '../../../contract/input.ts';
import type { CheckResult } from '../../../contract/receipt.ts';
import type { WorkspaceContext } from '../../../engine/workspaces/context.ts';
import { findWorkspace, startOfResult } from '../../../engine/workspaces/records.ts';
import { knownSecrets, withoutSecrets } from '../../../engine/workspaces/secrets.ts';
import type { Reader } from '../../../platform/db/database.ts';
import { commitMessage } from '../../../platform/git/repository.ts';
import { applyChanges } from '../../../platform/git/rewrites.ts';
import { idsOf } from '../../../platform/ids.ts';
import { sections } from '../../../platform/models/prompt-text.ts';
import type { BoardRecord } from '../../boards/boards.ts';
import { messageOf, withTrailers } from '../commit-message.ts';
import { mergeStyleFrom, planAndBoardOf } from '../destination.ts';
import { ownLandedCommit } from '../facts.ts';
import { childrenOf, relativesOf } from '../links.ts';
import { workspaceIdOf } from '../run-spec.ts';
import type { Reverting } from '../tables.ts';
import { getTask, type TaskRecord, tasksById } from '../tasks.ts';
import type { Move } from './merge.ts';
import { checkRevertedTree } from './merged-checks.ts';
import { say } from './phrases.ts';
import type { Candidate, Car } from './work.ts';

/** The landed tasks that were built on this one. */
export async function landedOnTop(reader: Reader, task: TaskRecord): Promise<TaskRecord[]> {
  const isThere = ({ state }: TaskRecord) =>
    state.hasChanges && !!state.landed && state.landed.target === task.state.landed?.target;
  return (await relativesOf(reader, task, childrenOf)).filter(isThere).sort((a, b) => a.number - b.number);
}

export class Revert implements Move {
  readonly reason: string;
  /** The one that landed last comes first. */
  #tasks: TaskRecord[] = [];

  constructor(
    private readonly context: WorkspaceContext,
    private readonly board: BoardRecord,
    private readonly task: TaskRecord,
    private readonly request: Reverting,
  ) {
    this.reason = `muster: revert #${task.number}`;
  }

  /** Where the user has rewritten its landing, or merged it by hand, only the task's own commits say what it changed. */
  async #changesOf(task: TaskRecord): Promise<[string, string]> {
    const { landed, landedChanges, commit } = task.state;
    const { engine, project } = this.context;
    const record = await findWorkspace(engine.db, workspaceIdOf(task));
    const to = ownLandedCommit(task) ?? commit ?? '';
    await project.need([to]);
    const from = landed?.commit
      ? (landedChanges?.[0] ?? (await project.repository.resolve(`${to}^1`)))
      : record && startOfResult(record)?.upstream;
    await project.need([from]);
    return [from ?? to, to];
  }

  async candidateOn(tip: string, known: Candidate | undefined): Promise<Candidate> {
    const { engine, run, workspace } = this.context;
    const { repository, spec } = workspace;
    const along = (await tasksById(engine.db, this.request.along)).filter(({ state }) => state.landed);
    const landedAt = ({ state }: TaskRecord) => Date.parse(state.landed?.at ?? '');
    this.#tasks = [
      ...along.sort((a, b) => landedAt(b) - landedAt(a) || b.number - a.number),
      await getTask(engine.db, this.task.id),
    ];
    const stamp = idsOf(this.#tasks).join();
    if (known?.stamp === stamp) return known;

    const cars: Car[] = [];
    let top = tip;
    for (const task of this.#tasks) {
      const [from, to] = await this.#changesOf(task);
      const body = sections((await repository.contains(tip, to)) && `This reverts commit ${to}.`, this.request.reason);
      const text = withTrailers(commitMessage(`Revert "${messageOf(task).split('\n')[0]}"`, body), task);
      const { commit, conflicts } = await applyChanges(
        repository,
        top,
        [to, from],
        withoutSecrets(text, await knownSecrets(engine, spec)),
      );
      if (conflicts.files.length > 0)
        throw new MusterError(
          'landing_failed',
          say.revertConflicts({ target: spec.target, files: listed(conflicts.files, 20), number: task.number }),
        );
      if (await repository.differ(commit, top)) top = commit;
      cars.unshift({ taskId: task.id, runId: run.id, commit: task.state.commit ?? '', changes: [from, to] });
    }
    // As in a train, only the commit that is checked lies on the first-parent line.
    if (
      top !== tip &&
      (await repository.resolve(`${top}^1`)) !== tip &&
      mergeStyleFrom(await planAndBoardOf(engine.db, this.task)) === 'merge'
    )
      top = await repository.commit(
        await repository.treeOf(top),
        [tip, top],
        `Merge the reverts of ${cars.length} tasks into ${spec.target}`,
      );
    return { tip, commit: top, cars, stamp };
  }

  check(candidate: Candidate): Promise<CheckResult[]> {
    return checkRevertedTree(this.context, this.#tasks, this.board, candidate);
  }
}
