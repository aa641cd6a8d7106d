// A day's work on a project whose install and checks take time, which is what a user waits for.
import { execFile, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { assertOnMain, projectFiles, sharing, writing } from '../support/project.js';
import { NO_RELEASE_1, release1 } from '../support/release.js';
import { numbered } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

const [TASKS, SHARERS, SLOTS] = [24, 3, 8];

const bash = (command, cwd) => promisify(execFile)('bash', ['-ec', command], { cwd });

/** A new repository and its commands. Each notes its own start in `tally`, so that no count rests on Muster's word. */
function projectOf(rig) {
  const [repo, tally] = [rig.repository(projectFiles), rig.folder()];
  const note = (what) => `echo ${what} >>'${tally}/runs'`;
  const install = [
    note('install'),
    // The files are made during the sleep, so that the whole takes 2 s.
    'sleep 2 &',
    'for package in node_modules/p{1..50}; do',
    '  mkdir -p $package',
    '  head -c 400000 /dev/urandom | split -d -a 2 -b 4000 - $package/f',
    'done',
    'wait',
  ].join('\n');
  const checkOf = (key) => `${note('check')} && sleep 2 && test -s node_modules/p50/f99 && grep -qx ${key} work/${key}`;
  return {
    repo,
    install,
    checked: (task) => ({ ...task, checks: [checkOf(task.key)] }),
    serve: (built) => rig.muster({ repo, built, slots: SLOTS, config: { commands: { write_paths: [tally] } } }),
    runsOf: (what) => readFileSync(join(tally, 'runs'), 'utf8').split(what).length - 1,
  };
}

/** The first tasks share the file: they start from one commit, and so are sure to conflict. */
const tasksOf = (count) => numbered(count, (index) => (index < SHARERS ? sharing : writing)(`t${index}`));

/** In a new home, so that nothing is kept from the round before. `installAs` is the board's setting for the install. */
async function workDay(rig, count, { built, installAs = 'install' } = {}) {
  const { repo, install, checked, serve, runsOf } = projectOf(rig);
  const [muster, tasks] = [await serve(built), tasksOf(count).map(checked)];
  const { ms, sentBack } = await muster.land(tasks, { [installAs]: install });
  await muster.stop();
  assertOnMain(repo, tasks);
  return { seconds: ms / 1000, installs: runsOf('install'), checks: runsOf('check'), sentBack };
}

/** One install, and each check twice: once for the task, and once for its landing. */
async function floor(rig) {
  const { repo, install, checked } = projectOf(rig);
  const tasks = tasksOf(TASKS).map(checked);
  mkdirSync(join(repo, 'work'));
  for (const { key } of tasks) writeFileSync(join(repo, 'work', key), `${key}\n`);
  const left = [...tasks, ...tasks].flatMap(({ checks }) => checks);
  async function slot() {
    while (left.length > 0) await bash(left.shift(), repo);
  }
  const since = performance.now();
  await bash(install, repo);
  await Promise.all(numbered(SLOTS, slot));
  return (performance.now() - since) / 1000;
}

/** Counts are those of the worst round. */
function countRows(count, days) {
  const most = (what) => Math.max(...days.map((day) => day[what]));
  return [
    row(`${count} tasks: installs, beside the floor`, 'installs', most('installs'), 1, { atMost: 1 }),
    row(`${count} tasks: check runs, beside the floor`, 'a task', most('checks') / count, 2, {
      figure: most('checks') / count,
      atMost: 5,
    }),
  ];
}

/** The median time of Muster's days, then those of the other sides. Each day starts cold, so none warms it up. */
async function daysBeside(rig, ...sides) {
  const days = [];
  async function inMuster() {
    days.push(await workDay(rig, TASKS));
    return days.at(-1).seconds;
  }
  return { days, times: await interleaved([inMuster, ...sides], { warmUps: 0 }) };
}

export async function day(rig) {
  const { days, times } = await daysBeside(rig, () => floor(rig));
  return [row(`${TASKS} tasks landed, beside the floor`, 's', ...times, { atMost: 3 }), ...countRows(TASKS, days)];
}

export async function dayOf96(rig) {
  return countRows(96, [await workDay(rig, 96)]);
}

/** Release 1 has no `install`, and is too slow for more than one round. */
export async function dayOnRelease1(rig) {
  const built = release1(rig);
  if (!built) return [NO_RELEASE_1];
  const { days, times } = await daysBeside(rig);
  const old = await workDay(rig, TASKS, { built, installAs: 'setup' });
  const counted = (what, unit) =>
    row(`The same: ${unit}`, '', Math.max(...days.map((day) => day[what])), old[what], {});
  return [
    row(`${TASKS} tasks landed, beside release 1`, 's', times[0], old.seconds, { atMost: 0.1 }),
    counted('installs', 'installs'),
    counted('checks', 'check runs'),
    counted('sentBack', 'sent back'),
  ];
}

/** `du` exits with 1 if a file goes while it counts, but still gives the sum. */
function kilobytesIn(folder, ...options) {
  const { stdout, stderr } = spawnSync('du', ['-skx', ...options, folder], { encoding: 'utf8' });
  if (!stdout) throw new Error(`du could not measure ${folder}: ${stderr}`);
  return Number.parseInt(stdout, 10);
}

/** The tasks wait for review, so they keep their files. */
export async function dayDisk(rig) {
  const { repo, install, checked, serve } = projectOf(rig);
  const muster = await serve();
  const board = await muster.board({ install, land: 'review' });
  // Each reads all of the install in its own folder, and fails its check if it cannot.
  const reading = (key) => checked(writing(key, `cat node_modules/*/* >/dev/null || rm work/${key}`));
  async function homeAfter(count, prefix) {
    const tasks = numbered(count, (index) => reading(prefix + index));
    await muster.work(tasks, board);
    return kilobytesIn(muster.home);
  }
  // The first ones bring the install, and whatever else is made once for a board or a slot.
  const before = await homeAfter(SLOTS, 'first');
  const growth = ((await homeAfter(TASKS, 'further')) - before) / TASKS;
  const checkout = kilobytesIn(repo, '--exclude=.git');
  await bash(install, repo);
  const installed = kilobytesIn(join(repo, 'node_modules'));
  return [row("A further task's disk, beside the install", 'KB', growth - checkout, installed, { atMost: 0.05 })];
}
