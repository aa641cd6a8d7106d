// The processes and folders of one benchmark. They all go when it ends.
import { execFileSync, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
export const CHECKOUT = here('../..');
export const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export class Rig {
  /** On many systems /tmp is in memory, where a sync costs nothing. */
  root = mkdtempSync(join(process.env.TMPDIR ?? '/var/tmp', 'muster-bench-'));
  /** Called in reverse. */
  cleanUps = [() => rmSync(this.root, { recursive: true, force: true })];
  #model;

  folder() {
    return mkdtempSync(join(this.root, 'folder-'));
  }

  #own(child) {
    const ended = once(child, 'exit');
    const stop = () => [child.kill(), ended][1];
    this.cleanUps.push(stop);
    return Object.assign(child, { stop });
  }

  modelUrl() {
    this.#model ??= once(this.#own(fork(here('model.js'))), 'message').then(([url]) => url);
    return this.#model;
  }

  repository(files = { file: 'A line of text.\n'.repeat(64) }) {
    const cwd = this.folder();
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), content);
    }
    const git = 'git -c user.name=Bench -c user.email=bench@localhost -c gc.auto=0';
    execFileSync('sh', ['-c', `git init -qb main && git add -A && ${git} commit -qm Begin`], { cwd });
    return cwd;
  }

  /** Returns the function that has it do some work. Its environment is empty, so it traces to nobody. */
  async peer(folder = this.repository()) {
    const child = this.#own(
      fork(here('peer.js'), [await this.modelUrl(), folder], { env: {}, execArgv: ['--no-warnings'] }),
    );
    return async (work, count, task) => {
      child.send({ work, count, task });
      return (await once(child, 'message'))[0];
    };
  }

  /** Starts the real command, and waits for a line of its output. PROFILE names a folder for its CPU profile. */
  async start(args, readyWord, { config = {}, env = {}, built = CHECKOUT }) {
    const home = this.folder();
    const providers = { scripted: { base_url: await this.modelUrl() } };
    writeFileSync(
      join(home, 'config.json'),
      JSON.stringify({ providers, default_model: 'scripted/instant', ...config }),
    );
    const profile = process.env.PROFILE ? ['--cpu-prof', `--cpu-prof-dir=${process.env.PROFILE}`] : [];
    const child = spawn(process.execPath, [...profile, join(built, 'bin/muster.js'), ...args], {
      env: { PATH: process.env.PATH, HOME: this.folder(), MUSTER_HOME: home, ...env },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    await new Promise((resolve, reject) => {
      child.stdout.on('data', (chunk) => chunk.includes(readyWord) && resolve());
      child.on('exit', () => reject(new Error(`muster ${args[0]} ended.`)));
    });
    return Object.assign(this.#own(child), { home });
  }

  /** `built` is the folder of the version to run, which is driven by its own client. */
  async muster({ slots = 8, repo = this.repository(), built = CHECKOUT, ...options } = {}) {
    const { Client } = await import(pathToFileURL(join(built, 'dist/contract/client.js')));
    const args = ['serve', '--no-open', '--port=0', `--slots=${slots}`];
    return new Server(await this.start(args, 'Ctrl-C', { built, ...options }), repo, Client);
  }

  async close() {
    for (const cleanUp of this.cleanUps.reverse()) await cleanUp();
  }
}

class Server {
  constructor(child, repo, Client) {
    const { home, pid, stop } = child;
    const site = JSON.parse(readFileSync(join(home, 'server.json'), 'utf8'));
    Object.assign(this, { home, pid, stop, repo, site, client: new Client(site) });
  }

  async board(settings) {
    return (await this.client.call('createBoard', { body: { name: 'bench', repo: this.repo, ...settings } })).id;
  }

  async submit(tasks, board) {
    const id = board ?? (await this.board());
    await this.client.call('submitPlan', { id, body: { tasks } });
    return id;
  }

  async until(isSo) {
    while (!isSo(await this.client.call('status', {}))) await sleep(250);
  }

  /** A run that is claimed while the status is read is in neither figure, so this looks twice. */
  async idle() {
    for (let looks = 0; looks < 2; looks++) await this.until(({ queued, busy_slots }) => queued + busy_slots === 0);
  }

  /**
   * `ms` is from before the board is made, unless one is given, until the last task has completed.
   * `msAtWork` begins with the first task.
   */
  async work(wanted, board) {
    const since = Date.now();
    const id = await this.submit(wanted, board);
    await this.idle();
    const tasks = (await this.client.all('listTasks', { id })).slice(-wanted.length);
    const unfinished = tasks.find(({ status }) => status !== 'completed');
    if (unfinished) throw new Error(`A task did not complete: ${JSON.stringify(unfinished)}`);
    const end = Math.max(...tasks.map(({ status_since }) => Date.parse(status_since)));
    return { ms: end - since, msAtWork: end - Date.parse(tasks[0].started_at), tasks };
  }

  /** `ms` is from the submission until the last task has landed. */
  async land(wanted, settings) {
    const id = await this.board({ ...settings, land: 'auto' });
    const since = Date.now();
    await this.submit(wanted, id);
    // A landing that waits for its time is neither queued nor busy, so one idle moment does not show that it is stuck.
    for (let looks = 1; ; looks++) {
      await this.idle();
      const left = (await this.client.all('listTasks', { id })).find(({ landed }) => !landed);
      if (!left) break;
      if (looks === 30) throw new Error(`A task did not land: ${JSON.stringify(left)}`);
      await sleep(1000);
    }
    const eventsOf = (kinds) => this.client.all('boardEvents', { id, query: { kinds } });
    const end = Math.max(...(await eventsOf('LANDED')).map(({ at }) => Date.parse(at)));
    return { ms: end - since, sentBack: (await eventsOf('LANDING_REFUSED')).length };
  }

  /** The memory that it holds now, or the most that it has held. */
  megabytes(which = 'VmRSS') {
    return Number(new RegExp(`${which}:\\s*(\\d+)`).exec(readFileSync(`/proc/${this.pid}/status`, 'utf8'))[1]) / 1024;
  }
}
