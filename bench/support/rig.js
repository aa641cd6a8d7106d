// The processes and folders of one benchmark. They all go when it ends.
import { execFileSync, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '../../dist/contract/client.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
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
  async start(args, readyWord, { config = {}, env = {} }) {
    const home = this.folder();
    const providers = { scripted: { base_url: await this.modelUrl() } };
    writeFileSync(
      join(home, 'config.json'),
      JSON.stringify({ providers, default_model: 'scripted/instant', ...config }),
    );
    const profile = process.env.PROFILE ? ['--cpu-prof', `--cpu-prof-dir=${process.env.PROFILE}`] : [];
    const child = spawn(process.execPath, [...profile, here('../../bin/muster.js'), ...args], {
      env: { PATH: process.env.PATH, HOME: this.folder(), MUSTER_HOME: home, ...env },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    await new Promise((resolve, reject) => {
      child.stdout.on('data', (chunk) => chunk.includes(readyWord) && resolve());
      child.on('exit', () => reject(new Error(`muster ${args[0]} ended.`)));
    });
    return Object.assign(this.#own(child), { home });
  }

  async muster({ slots = 8, repo = this.repository(), ...options } = {}) {
    const child = await this.start(['serve', '--no-open', '--port=0', `--slots=${slots}`], 'Ctrl-C', options);
    return new Server(child, repo);
  }

  async close() {
    for (const cleanUp of this.cleanUps.reverse()) await cleanUp();
  }
}

class Server {
  constructor(child, repo) {
    const { home, pid, stop } = child;
    const site = JSON.parse(readFileSync(join(home, 'server.json'), 'utf8'));
    Object.assign(this, { home, pid, stop, repo, site, client: new Client(site) });
  }

  async submit(tasks) {
    const { id } = await this.client.call('createBoard', { body: { name: 'bench', repo: this.repo } });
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

  /** `ms` is from before the board is made until the last task has completed. `msAtWork` begins with the first task. */
  async work(wanted) {
    const since = Date.now();
    const id = await this.submit(wanted);
    await this.idle();
    const tasks = await this.client.all('listTasks', { id });
    const unfinished = tasks.find(({ status }) => status !== 'completed');
    if (unfinished) throw new Error(`A task did not complete: ${JSON.stringify(unfinished)}`);
    const end = Math.max(...tasks.map(({ status_since }) => Date.parse(status_since)));
    return { ms: end - since, msAtWork: end - Date.parse(tasks[0].started_at), tasks };
  }

  /** The memory that it holds now, or the most that it has held. */
  megabytes(which = 'VmRSS') {
    return Number(new RegExp(`${which}:\\s*(\\d+)`).exec(readFileSync(`/proc/${this.pid}/status`, 'utf8'))[1]) / 1024;
  }
}
