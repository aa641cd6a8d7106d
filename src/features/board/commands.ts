// The moves that a person can make on a task, for the API, the CLI and the board alike.
import { MusterError } from '../../contract/errors.ts';
import { commandSources, isStarted, type Status, type TaskCommand } from '../../contract/task.ts';
import type { Engine } from '../../engine/engine.ts';
import { postMail } from '../../engine/sessions/inbox.ts';
import type { Tx } from '../../platform/db/database.ts';
import { commentNotice } from './job.ts';
import type { Lifecycle } from './lifecycle.ts';
import type { TaskState } from './tables.ts';
import { childrenOf, type TaskRecord, updateTask } from './tasks.ts';

export interface CommandInput {
  /** For `block`. */
  reason?: string;
  /** For `retry`: the changes that are requested. */
  text?: string;
}

const illegal = (task: TaskRecord, problem: string) =>
  new MusterError('illegal_move', `"${task.spec.title}" ${problem}`);

export class Commands {
  constructor(
    private readonly engine: Engine,
    private readonly lifecycle: Lifecycle,
  ) {}

  async perform(tx: Tx, task: TaskRecord, command: TaskCommand, input: CommandInput = {}): Promise<void> {
    const sources: readonly Status[] = commandSources[command];
    // An archived task that never finished holds up its children; one retry brings it back and sets it going.
    if (task.archived && command === 'retry' && task.status !== 'completed') {
      await this.#setArchived(tx, task, false);
      if (task.status === 'backlog') return this.lifecycle.begin(tx, task);
      if (task.status === 'triage') return;
    }
    if (task.archived && command !== 'restore' && command !== 'archive')
      throw illegal(task, 'is archived. Restore it first.');
    if (!sources.includes(task.status)) {
      throw illegal(
        task,
        `is ${task.status}, and "${command}" applies only to a task that is ${sources.join(' or ')}.`,
      );
    }
    switch (command) {
      case 'specify':
        return this.lifecycle.setStatus(tx, task, 'backlog');
      case 'start':
        return this.lifecycle.begin(tx, task);
      case 'block':
        return this.block(tx, task, { by: 'person', reason: input.reason ?? 'Blocked by a person.' });
      case 'unblock':
        return this.#unblock(tx, task);
      case 'cancel':
        return this.#cancel(tx, task);
      case 'retry':
        return this.#retry(tx, task, input.text);
      case 'archive':
      case 'restore':
        return this.#setArchived(tx, task, command === 'archive');
    }
  }

  async block(tx: Tx, task: TaskRecord, block: NonNullable<TaskState['block']>): Promise<void> {
    await this.lifecycle.noteBlock(tx, task, block);
    await this.lifecycle.advance(tx, task);
  }

  async comment(tx: Tx, task: TaskRecord, text: string): Promise<void> {
    await this.lifecycle.record(tx, task, 'COMMENTED', { text });
    if (task.state.sessionId && !task.spec.run) await postMail(tx, task.state.sessionId, 'person', commentNotice(text));
  }

  async #unblock(tx: Tx, task: TaskRecord): Promise<void> {
    const { runs, pauses } = this.engine;
    const { block, wait } = task.state;
    if (wait?.reason === 'dependency')
      throw illegal(task, 'is only waiting for its parents. Complete them, or remove the links.');
    if (block?.by !== 'interrupt') await this.lifecycle.record(tx, task, 'UNBLOCKED', {});
    await updateTask(tx, task, { state: { block: null } });
    if (wait) await pauses.resumeBehind(tx, wait);
    const run = await this.lifecycle.liveRun(tx, task);
    // The person may have removed the obstacle with a commit, which only preparing again brings in.
    if (run) await runs.wake(tx, run, run.phase === 'work' ? 'prepare' : run.phase);
    await this.lifecycle.advance(tx, task);
  }

  async #cancel(tx: Tx, task: TaskRecord): Promise<void> {
    const run = await this.lifecycle.liveRun(tx, task);
    await this.lifecycle.setStatus(tx, task, 'cancelled', { block: null, attemptIsOpen: false });
    if (run) await this.engine.runs.end(tx, run, { status: 'cancelled' });
  }

  async #retry(tx: Tx, task: TaskRecord, requestedChanges: string | undefined): Promise<void> {
    const wasCompleted = task.status === 'completed';
    if (wasCompleted && !requestedChanges)
      throw illegal(task, 'is completed. To reopen it, say in "text" what should change.');
    if (requestedChanges) await this.comment(tx, task, requestedChanges);
    if (wasCompleted) await updateTask(tx, task, { state: { verification: null } });
    await this.lifecycle.begin(tx, task);
    if (!wasCompleted) return;
    for (const child of await childrenOf(tx, task.id))
      if (child.status !== 'running') await this.lifecycle.advance(tx, child);
  }

  async #setArchived(tx: Tx, task: TaskRecord, archived: boolean): Promise<void> {
    if (task.archived === archived) return;
    if (isStarted(task.status)) await this.#cancel(tx, task);
    await updateTask(tx, task, { archived });
    await this.lifecycle.record(tx, task, archived ? 'ARCHIVED' : 'RESTORED', {});
  }
}
