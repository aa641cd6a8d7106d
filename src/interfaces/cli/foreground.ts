import { type Client, ConnectionLost } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import type { Task } from '../../contract/task.ts';
import type { Env } from '../../platform/config/home.ts';
import { askAbout } from './approvals.ts';
import { awaitOwner, type Connection, connect } from './connection.ts';
import { type Followed, followTasks } from './follow.ts';
import type { Terminal } from './format.ts';
import { t } from './language.ts';
import { showProgress } from './progress.ts';
import { canAsk } from './prompt.ts';
import { RemoteClient } from './remote.ts';
import { stopSignal } from './signals.ts';

// A command that stays until its tasks stand still. It works them itself, unless another process owns the home.

export class Foreground {
  private constructor(
    readonly stop: AbortSignal,
    public connection: Connection,
    private readonly terminal: Terminal,
    private readonly join: () => Promise<Connection>,
    private readonly hasWorkers: boolean,
  ) {}

  static async open(env: Env, terminal: Terminal, slots?: number): Promise<Foreground> {
    const stop = stopSignal();
    const takeOver = () => connect(env, { slots, role: 'run' });
    const connection = await takeOver();
    const { hosts = [] } = connection.app || !env.MUSTER_DATABASE_URL ? {} : await connection.client.call('status', {});
    const hasServer =
      connection.client instanceof RemoteClient ||
      hosts.some(({ pid, role }) => pid === connection.owner?.pid && role === 'server');
    const waitForServer = () => {
      terminal.say(t('The server has stopped. Waiting for it…', '服务器已停止。正在等它恢复…'));
      return awaitOwner(env, stop);
    };
    return new Foreground(stop, connection, terminal, hasServer ? waitForServer : takeOver, hasServer);
  }

  get client(): Client {
    return this.connection.client;
  }

  explainSlots(slots: number, requested?: number): void {
    const { app, owner } = this.connection;
    if (app && slots === 0)
      throw new MusterError(
        'invalid_input',
        t(
          '"slots" is 0 in config.json, so nothing would run. Raise it, or add --slots.',
          'config.json 中的 "slots" 为 0，不会运行任何任务。请调高它，或加上 --slots。',
        ),
      );
    if (app) return;
    if (this.hasWorkers) {
      this.terminal.say(
        t(
          `The Muster at ${owner?.url} and its workers do the work, with their own keys and ${slots} slots.`,
          `工作由 ${owner?.url} 的 Muster 及其工作进程完成，使用它们自己的密钥和 ${slots} 个槽位。`,
        ),
      );
      if (slots === 0)
        this.terminal.warn(
          t('Nothing runs until you start a "muster worker".', '启动 "muster worker" 之前不会运行任何任务。'),
        );
      if (requested !== undefined) this.terminal.warn(t('--slots does not apply to them.', '--slots 对它们不起作用。'));
      return;
    }
    this.terminal.say(
      t(
        `The Muster at ${owner?.url} (pid ${owner?.pid}) owns this home and does the work, with its own keys and its ${slots === 1 ? 'one slot' : `${slots} slots`}.`,
        `${owner?.url} 的 Muster（pid ${owner?.pid}）已在这个主目录中运行，将交给它执行，并使用它的密钥和 ${slots} 个槽位。`,
      ),
    );
    if (requested !== undefined && requested !== slots)
      this.terminal.warn(
        t('--slots applies only if this process takes over from it.', '只有本进程接手之后，--slots 才起作用。'),
      );
  }

  /** When the process that owned the home ends first, this one takes over. A server on PostgreSQL is waited for instead. */
  async persist(watch: (client: Client) => Promise<void>, resume: (client: Client) => Promise<unknown>): Promise<void> {
    while (!(await watch(this.client).then(() => true, isLostConnection))) {
      await this.connection.close();
      this.connection = await this.join();
      await resume(this.client);
    }
    if (this.stop.aborted) await this.connection.app?.engine.worker?.drain('now');
  }

  async follow(followed: Followed, tasks: Task[]): Promise<void> {
    const progress = showProgress(this.terminal, tasks);
    const asker = canAsk(this.terminal) ? askAbout.bind(null, this.terminal) : undefined;
    const watch = (client: Client) => followTasks(client, followed, progress, this.stop, asker);
    await this.persist(watch, followed.resume).finally(progress.end);
  }

  /** Other work that was sent to this process stops at a step, and its own commands take it over. */
  async handOver(): Promise<void> {
    const worker = this.connection.app?.engine.worker;
    if (!worker || this.stop.aborted) return;
    // A run that has ended may still be clearing its files away.
    const tell = async () =>
      (await this.client.call('status', {})).workers.some(
        ({ pid, busy_slots }) => pid === process.pid && busy_slots > 0,
      ) &&
      this.terminal.say(
        t(
          'Other work is in the middle of a step. It stops after that, and goes on when its plan is run again…',
          '其他工作正进行到某一步。它会在这一步之后停止，再次运行其计划时继续…',
        ),
      );
    const notice = setTimeout(() => tell().catch(() => {}), 1000);
    this.stop.addEventListener('abort', () => worker.drain('now'));
    await worker.drain('next_step');
    clearTimeout(notice);
  }
}

function isLostConnection(error: unknown): false {
  if (error instanceof ConnectionLost) return false;
  throw error;
}
