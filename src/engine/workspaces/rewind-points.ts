// The state of a workspace's files before each reply, and the way back to one. The states stay on the host that made them.

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { problemOf } from '../../contract/errors.ts';
import { withConflictMarkers } from '../../platform/git/merging.ts';
import { applyChanges } from '../../platform/git/rewrites.ts';
import type { Entry } from '../sessions/entry.ts';
import { isOfKind, isReply } from '../sessions/entry.ts';
import type { WorkspaceContext } from './context.ts';
import { hasGuests, whileGuestsAreFrozen } from './guests.ts';
import { adoptStart } from './prepare.ts';
import type { Project } from './project.ts';
import type { Start } from './tables.ts';
import type { Workspace } from './workspace.ts';

/** The work was the difference between `upstream` and `tree`. */
export interface RewindPoint {
  upstream: string;
  tree: string;
}

const FOLDER = 'rewind';
const READS = ['read', 'grep', 'find', 'web_fetch', 'web_search', 'search_board'];

/** The latest of each lease, with how long the transcript was then. */
const latest = new WeakMap<WorkspaceContext, { seq: number; start: Start['fingerprint']; point: RewindPoint }>();

/** Work that may never need files gets no folder for these until it does. */
const unwritten = new WeakMap<WorkspaceContext, Map<number, RewindPoint | undefined>>();

/** A file holds the point of a stretch of the transcript, and is named after its first and last entry. */
interface Stretch {
  from: number;
  to: number;
}

const nameOf = ({ from, to }: Stretch) => (from === to ? String(from) : `${from}-${to}`);
const fileOf = (workspace: Workspace, stretch: Stretch) => join(workspace.at(FOLDER), nameOf(stretch));

/** In order. */
function stretchesOf(workspace: Workspace): Stretch[] {
  const names = existsSync(workspace.at(FOLDER)) ? readdirSync(workspace.at(FOLDER)) : [];
  const stretches = names.map((name) => name.split('-').map(Number)).map(([from = 0, to = from]) => ({ from, to }));
  return stretches.sort((a, b) => a.from - b.from);
}

/** The file that each lease wrote last. Most steps change no file, and renaming costs far less than making another. */
const lastWritten = new WeakMap<WorkspaceContext, Stretch & { text: string }>();

function writePoint(context: WorkspaceContext, seq: number, point: RewindPoint | undefined): void {
  const { workspace } = context;
  const [last, text] = [lastWritten.get(context), point ? `${point.upstream} ${point.tree}` : ''];
  const goesOn = last?.text === text && last.to <= seq && existsSync(fileOf(workspace, last));
  const stretch = { from: goesOn ? last.from : seq, to: seq, text };
  if (goesOn) renameSync(fileOf(workspace, last), fileOf(workspace, stretch));
  else {
    forgetRewindPoints(workspace, seq);
    mkdirSync(workspace.at(FOLDER), { recursive: true });
    writeFileSync(fileOf(workspace, stretch), text);
  }
  lastWritten.set(context, stretch);
}

async function pointNow(context: WorkspaceContext): Promise<RewindPoint | undefined> {
  const { workspace, record, readiness, session, sandbox } = context;
  const start = record?.start;
  if (!start) return undefined;
  const before = latest.get(context);
  // A sub-agent's report comes with its files.
  const isReading = (entry: Entry) =>
    !isOfKind('report')(entry) && entry.calls.every(({ name }) => READS.includes(name));
  const hasOnlyRead = (since: number) => session.entries.slice(since).every(isReading);
  if (before?.start === start.fingerprint && hasOnlyRead(before.seq) && !hasGuests(workspace.root)) return before.point;
  const untouched = start.pending ?? (hasOnlyRead(0) ? workspace.bareAt : undefined);
  if (untouched) return { upstream: start.upstream, tree: untouched };
  // What a set-up is writing could not be told from the work.
  if (!readiness.isSetUp) return undefined;
  const tree = await sandbox.whileFrozen(() =>
    whileGuestsAreFrozen(workspace.root, () =>
      workspace.snapshots.settle().then(() => workspace.snapshots.preview(start)),
    ),
  );
  return { upstream: start.upstream, tree };
}

/** A point that cannot be noted is one less to go back to, and no reason to stop the work. */
export async function noteRewindPoint(context: WorkspaceContext): Promise<void> {
  const { workspace, session, rules, record } = context;
  if (!rules.canRewind || workspace.spec.inPlace || !record?.start) return;
  const [seq, { fingerprint: start, isDeferred }] = [session.entries.length, record.start];
  if (!session.entries.some(isReply)) problemOf(() => forgetRewindPoints(workspace, 0));
  const point = await pointNow(context).catch(() => undefined);
  if (point) latest.set(context, { seq, start, point });
  const waiting = (unwritten.get(context) ?? new Map()).set(seq, point);
  unwritten.set(context, waiting);
  if (isDeferred) return;
  problemOf(() => {
    for (const [at, each] of waiting) writePoint(context, at, each);
    waiting.clear();
  });
}

/** By the entry that would be the first to be left behind: a reply, or what a person said before one. */
export function rewindPoints(workspace: Workspace, entries: Entry[]): Map<number, RewindPoint> {
  const stretches = stretchesOf(workspace);
  const points = new Map<number, RewindPoint>();
  const briefed = entries.findIndex(isOfKind('brief'));
  let unplaced: number[] = [];
  let point: RewindPoint | undefined;
  for (const entry of entries.slice(briefed + 1)) {
    const noted = stretches.find(({ from, to }) => from <= entry.seq && entry.seq <= to);
    if (noted) {
      const [upstream, tree] = readFileSync(fileOf(workspace, noted), 'utf8').split(' ');
      point = upstream && tree ? { upstream, tree } : undefined;
    }
    if (isOfKind('person')(entry)) unplaced.push(entry.seq);
    if (!isReply(entry)) continue;
    for (const seq of [...unplaced, entry.seq]) if (point) points.set(seq, point);
    [unplaced, point] = [[], undefined];
  }
  return points;
}

/** A conversation that takes another's place counts its entries anew from `seq`. */
export function forgetRewindPoints(workspace: Workspace, seq: number): void {
  for (const stretch of stretchesOf(workspace)) {
    if (stretch.from >= seq) rmSync(fileOf(workspace, stretch));
    else if (stretch.to >= seq) renameSync(fileOf(workspace, stretch), fileOf(workspace, { ...stretch, to: seq - 1 }));
  }
}

/** Puts the point into the repository, as a commit, so that any host can go back to it. */
export async function keepRewindPoint(
  workspace: Workspace,
  project: Project,
  { upstream, tree }: RewindPoint,
): Promise<RewindPoint> {
  const previews = await workspace.snapshots.previews();
  const commit = await previews.commit(await previews.treeOf(tree), [upstream], 'The files at an earlier message');
  const packs = join(workspace.spec.gitDir, 'objects/pack/pack');
  await previews.git(['pack-objects', '--quiet', '--revs', '--local', packs], { input: `${commit}\n^${upstream}\n` });
  await workspace.repository.keep(commit);
  await project.share([commit]);
  return { upstream, tree: commit };
}

/** For a point that has been kept, and a workspace that has been prepared. Doing it again changes nothing. */
export async function rewindFiles(
  context: WorkspaceContext,
  { upstream, tree }: RewindPoint,
  keepUnder: string,
): Promise<void> {
  const { workspace, start, project } = context;
  const { repository } = workspace;
  if (!(await repository.resolve(keepUnder))) {
    const left = start.pending ?? (await workspace.snapshots.take(start, 'The files that a rewind left behind')).commit;
    await repository.setRef(keepUnder, left);
  }
  await project.need([upstream, tree]);
  const applied = await applyChanges(repository, start.upstream, [upstream, tree], 'The files at an earlier message');
  const pending = await repository.commit(await repository.treeOf(applied.commit), [start.commit], 'Work in progress');
  await repository.setRef(workspace.ref('snapshot'), pending);
  const marked = await withConflictMarkers(repository, pending, [
    ...new Set([...start.conflicts.files, ...applied.conflicts.files]),
  ]);
  await adoptStart(context, { ...start, pending, conflicts: { files: marked, details: applied.conflicts.details } });
}
