import { existsSync, realpathSync, statSync, utimesSync } from 'node:fs';
import { copyFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stampOf } from '../config/config-file.ts';
import type { Env } from '../config/home.ts';
import { Memo } from '../memo.ts';
import type { View } from '../shell/overlay.ts';
import { HOST_VIEW } from '../shell/overlay.ts';
import { splitOutput } from './git.ts';
import type { Repository } from './repository.ts';
import { gitlinksIn, gitlinksOf } from './submodule-source.ts';

const MOST_REMEMBERED = 2000;
const MOST_NAMED = 50;
/** A submodule's mode, 160000, as an index stores it. */
const GITLINK_MODE = Buffer.from([0, 0, 0xe0, 0]);
const treesOfBorrowed = new Memo();
const gitlinksOfTrees = new Memo();
/** By index file. It outlasts a run's wait, after which git would otherwise read the whole tree again. */
const treesHeld = new Map<string, { stamp: string; tree: string }>();
/** By index file: its stamp when it was last settled. */
const settled = new Map<string, string>();

/** About 800 files. With fewer, to start a process takes as long as to look at them all. */
export const isLargeIndex = (file: string) => (statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= 64_000;

/** git trusts an entry only if it is older than the index, so the copy must not look newer. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const { atime, mtimeMs } = statSync(from);
  await copyFile(from, to);
  utimesSync(to, atime, new Date(Math.floor(mtimeMs)));
}

/** A path's mode and object before and after a change, each as "<mode> <id>". An absent path has mode 000000. */
export interface TreeChange {
  path: string;
  before: string;
  after: string;
}

export function parseChanges(raw: string): TreeChange[] {
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, oldMode, newMode, oldId, newId, path = '']) => ({
      path,
      before: `${oldMode} ${oldId}`,
      after: `${newMode} ${newId}`,
    }),
  );
}

export const isGitlink = (entry: string) => entry.startsWith('160000');

/** git takes a repository that has replaced a file for a new submodule. */
const isGone = ({ before, after }: TreeChange) =>
  after.startsWith('000000') || (isGitlink(after) && !isGitlink(before));

/** With no link on the way from `top`. */
export function hasRealFolder(top: string, path: string): boolean {
  const whole = join(top, path);
  return existsSync(whole) && realpathSync(whole) === join(realpathSync(top), path) && statSync(whole).isDirectory();
}

/** Runs work with the view in which a folder has its files. */
export type InView = <Result>(work: (view: View) => Promise<Result>) => Promise<Result>;

/** Naming paths saves a look at every other file. Only ASCII survives as an argument, so nothing is named otherwise. */
const named = (paths: string[]) =>
  paths.length <= MOST_NAMED && paths.every((path) => /^[ -~]+$/.test(path))
    ? paths.map((path) => `:(literal)${path}`)
    : [];

const asText = (latin1: string) => Buffer.from(latin1, 'latin1').toString();

/**
 * A folder seen through an index of Muster's own. It never reads the folder's `.git`, and leaves HEAD and
 * the real index alone, so it is safe both on the user's checkout and on files that an agent has written.
 */
export class WorkTree {
  constructor(
    private readonly repository: Repository,
    readonly path: string,
    readonly indexFile: string,
    private readonly variables: Env = {},
    private readonly inView: InView = (work) => work(HOST_VIEW),
  ) {}

  /** The tree that the index is known to hold. */
  get #holds(): string | undefined {
    const known = treesHeld.get(this.indexFile);
    return known?.stamp === stampOf(this.indexFile) ? known.tree : undefined;
  }

  set #holds(tree: string | undefined) {
    if (treesHeld.size >= MOST_REMEMBERED) treesHeld.clear();
    if (tree) treesHeld.set(this.indexFile, { stamp: stampOf(this.indexFile), tree });
    else treesHeld.delete(this.indexFile);
  }

  async #git(args: string[], input?: string): Promise<string> {
    const settings = await this.repository.workTreeSettings();
    const { stdout } = await this.inView((view) =>
      this.repository.git(args, {
        cwd: this.path,
        prefix: view.prefix(this.path),
        settings,
        variables: { ...this.variables, GIT_WORK_TREE: this.path, GIT_INDEX_FILE: this.indexFile },
        encoding: 'latin1',
        input,
      }),
    );
    return stdout;
  }

  /**
   * Stores the folder's files as a tree, leaving out what git ignores and the patterns in `excludeFile`.
   * `git add` is no use here: it would run git inside nested repositories, under configuration that an agent wrote.
   * A submodule keeps its recorded commit, since the one that it is at may exist nowhere else, unless it is the user's own.
   * With `within`, the files outside those paths are known to be as the index has them.
   */
  async snapshot(excludeFile: string, { isUsersOwn = false, within = [] as string[] } = {}): Promise<string> {
    const submodules = isUsersOwn ? [] : await this.submodules();
    return this.#skipping(
      submodules.map(([path]) => path),
      () => this.#snapshot(excludeFile, within),
    );
  }

  async #snapshot(excludeFile: string, within: string[]): Promise<string> {
    for (;;) {
      const { paths, changes } = await this.#differences(excludeFile, named(within));
      const files = paths.filter((path) => !path.endsWith('/'));
      const unchanged = paths.length === 0 && this.#holds;
      if (unchanged) return unchanged;
      const replaced = files.length > 0 ? await this.#stage(files, changes) : [];
      const nested = [...paths.filter((path) => path.endsWith('/')), ...replaced.map((path) => `${path}/`)];
      if (nested.length === 0) return this.#writeTree();
      // git would record only a pointer to a nested repository, and its files would be lost.
      // With one entry below it, it is a folder like any other; the next pass finds that entry missing and drops it.
      const emptyFile = await this.#git(['hash-object', '-w', '--stdin']);
      await this.#setEntries(nested.map((folder) => [`${folder}.muster-placeholder`, `100644 ${emptyFile}`]));
    }
  }

  /** `ls-files --modified` saves a process, but looks at every file, one after another, whichever paths it is given. */
  async #differences(excludeFile: string, pathspecs: string[]): Promise<{ paths: string[]; changes: TreeChange[] }> {
    const others = ['ls-files', '-z', '--others', '--exclude-standard', `--exclude-from=${excludeFile}`];
    const list = async (...args: string[]) => splitOutput(await this.#git([...others, ...args]), '\0');
    const compare = async (only: string[]) =>
      parseChanges(await this.#git(['diff-files', '-z', '--ignore-submodules=dirty', '--', ...only]));
    if (pathspecs.length > 0 || isLargeIndex(this.indexFile)) {
      const [added, changes] = await Promise.all([list('--', ...pathspecs), compare(pathspecs)]);
      return { paths: [...new Set([...added, ...changes.map(({ path }) => path)])], changes };
    }
    const paths = [...new Set(await list('--modified'))];
    const files = paths.filter((path) => !path.endsWith('/'));
    return { paths, changes: files.length > 0 ? await compare(named(files)) : [] };
  }

  async paths(): Promise<string[]> {
    return splitOutput(asText(await this.#git(['ls-files', '-z'])), '\0');
  }

  /** All that the index lacks, ignored or not. A folder stands for what is in it. */
  async others(rules: string[] = []): Promise<string[]> {
    const listing = await this.#git(['ls-files', '-z', '--others', '--directory', ...rules]);
    return splitOutput(asText(listing), '\0');
  }

  /** Of those, what no snapshot would take: ignored files, and empty folders. */
  async ignored(excludeFile: string): Promise<string[]> {
    const all = await this.others();
    const rules = ['--no-empty-directory', '--exclude-standard', `--exclude-from=${excludeFile}`];
    const taken = new Set(all.length > 0 ? await this.others(rules) : []);
    return all.filter((path) => !taken.has(path));
  }

  /** The commit of each submodule in the index, by its path. Most indexes show that they have none without git. */
  #gitlinks(): Promise<Map<string, string>> {
    const find = async () => {
      const index = await readFile(this.indexFile).catch(() => undefined);
      return gitlinksIn(index?.includes(GITLINK_MODE) ? asText(await this.#git(['ls-files', '-z', '--stage'])) : '');
    };
    const held = this.#holds;
    return held ? gitlinksOfTrees.of([held], find) : find();
  }

  /** Keeps git out of these submodules, where it would read a `.git` that an agent has configured, and record its HEAD. */
  async #skipping<Result>(submodules: string[], work: () => Promise<Result>): Promise<Result> {
    if (submodules.length === 0) return work();
    const mark = async (flag: string) => {
      const held = this.#holds;
      await this.#git(['update-index', flag, '--', ...submodules]);
      this.#holds = held;
    };
    await mark('--skip-worktree');
    return work().finally(() => mark('--no-skip-worktree'));
  }

  /** The submodules whose folders are there. An agent may have removed one, or put a link on the way to it. */
  async submodules(): Promise<[path: string, commit: string][]> {
    return [...(await this.#gitlinks())].filter(([path]) => hasRealFolder(this.path, path));
  }

  /** The paths, as `changes` gives them, to which the attributes give this filter. */
  async withFilter(filter: string, paths: string[]): Promise<string[]> {
    const found = await this.#git(['check-attr', '-z', '--stdin', 'filter'], paths.map((path) => `${path}\0`).join(''));
    const answers = [...asText(found).matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)];
    return answers.flatMap(([, path = '', value]) => (value === filter ? path : []));
  }

  /** Removing first copes with a file that became a folder, and with a folder that became a link. Returns the files that became repositories. */
  async #stage(paths: string[], changes: TreeChange[]): Promise<string[]> {
    this.#holds = undefined;
    const gone = changes.filter(isGone).map(({ path }) => path);
    if (gone.length > 0) await this.#git(['update-index', '--force-remove', '-z', '--stdin'], `${gone.join('\0')}\0`);
    const removed = new Set(gone);
    const present = paths.filter((path) => !removed.has(path));
    if (present.length > 0)
      await this.#git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], `${present.join('\0')}\0`);
    return changes.flatMap((change) => (isGone(change) && isGitlink(change.after) ? change.path : []));
  }

  #setEntries(entries: [path: string, entry: string][]): Promise<string> {
    this.#holds = undefined;
    return this.#git(
      ['update-index', '-z', '--index-info'],
      entries.map(([path, entry]) => `${entry}\t${path}\0`).join(''),
    );
  }

  /** Makes the index that of a commit or tree; the files stay as they are. */
  async load(tree: string): Promise<void> {
    const held = this.#holds;
    if (!held || held !== (await this.repository.treeOf(tree))) await this.#read(tree);
  }

  /** Makes the files those of a commit or tree. It removes only files that the last snapshot held. */
  async checkOut(tree: string): Promise<void> {
    const present = new Map(await this.submodules());
    const staying =
      present.size > 0 ? [...(await gitlinksOf(this.repository, tree))].filter(([path]) => present.has(path)) : [];
    // git skips only an entry that does not change.
    const moving = staying.filter(([path, commit]) => present.get(path) !== commit);
    if (moving.length > 0)
      await this.#setEntries(
        moving.map(([path, commit]) => [Buffer.from(path).toString('latin1'), `160000 ${commit}`]),
      );
    await this.#skipping(
      staying.map(([path]) => path),
      () => this.#read(tree, '-u'),
    );
  }

  /** For files that are known to be those of `from`. Only those that differ are looked at. */
  async switchOver(from: string, to: string): Promise<void> {
    const [before, after] = await Promise.all([this.repository.treeOf(from), this.repository.treeOf(to)]);
    if (before !== after) await this.#git(['read-tree', '-m', '-u', from, to]);
    this.#holds = after;
  }

  /** The same, if the index holds `from` and git finds the files that differ as it has them. It does not handle submodules. */
  async switchIfUndisturbed(from: string, to: string): Promise<boolean> {
    if (this.#holds !== (await this.repository.treeOf(from))) return false;
    const changes = await this.changes(from, to);
    // git would bring back a file that has been deleted, and overwrite one that it ignores.
    const isAsItWas = ({ path, before }: TreeChange) =>
      this.inView(
        async (view) => existsSync(view.reach(join(this.path, asText(path)))) !== before.startsWith('000000'),
      );
    for (const change of changes)
      if (isGitlink(change.before) || isGitlink(change.after) || !(await isAsItWas(change))) return false;
    return this.switchOver(from, to).then(
      () => true,
      () => false,
    );
  }

  async #read(tree: string, ...options: string[]): Promise<void> {
    this.#holds = undefined;
    [this.#holds] = await Promise.all([
      this.repository.treeOf(tree),
      this.#git(['read-tree', '--reset', ...options, tree]),
    ]);
  }

  /** Notes which files are as the index has them. git would otherwise read each at every snapshot, and rewrite it at a checkout. */
  async refresh(): Promise<void> {
    const held = this.#holds;
    await this.#git(['update-index', '-q', '--ignore-submodules', '--refresh']);
    this.#holds = held;
  }

  /** A file that is as new as the index is read again at every look, until the index is written in a later second. */
  async settle(): Promise<void> {
    const writtenAt = statSync(this.indexFile, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    const isLater = Math.floor(Date.now() / 1000) > writtenAt / 1000;
    if (!isLater || settled.get(this.indexFile) === stampOf(this.indexFile)) return;
    await this.refresh();
    if (settled.size >= MOST_REMEMBERED) settled.clear();
    settled.set(this.indexFile, stampOf(this.indexFile));
  }

  /** Starts from a copy of another's index, which may be in use. */
  async copy(other: WorkTree): Promise<void> {
    const held = other.#holds;
    this.#holds = undefined;
    await copyIndex(other.indexFile, this.indexFile);
    if (held === other.#holds) this.#holds = held;
  }

  /** Starts from an index that is not Muster's, and may change at any moment. */
  async borrow(indexFile: string): Promise<void> {
    const stamp = stampOf(indexFile);
    this.#holds = undefined;
    await copyIndex(indexFile, this.indexFile);
    // An index in the middle of a merge is no tree.
    const find = () => this.#git(['write-tree']).catch(() => undefined);
    this.#holds = await (stamp === stampOf(indexFile) ? treesOfBorrowed.of([indexFile, stamp], find) : find());
  }

  async changes(from: string, to: string): Promise<TreeChange[]> {
    if (from === to) return [];
    return parseChanges(await this.#git(['diff-tree', '-r', '-z', '--no-renames', from, to]));
  }

  /** The tree of the last snapshot with these changes undone, except where the file has changed again since. */
  async snapshotWithout(changes: TreeChange[]): Promise<string> {
    const listing = await this.#git(['ls-files', '-z', '--stage']);
    const entries = new Map([...listing.matchAll(/(\d+ \w+) \d\t([^\0]+)\0/g)].map(([, entry, path]) => [path, entry]));
    const untouched = changes.filter(({ path, after }) =>
      after.startsWith('000000') ? !entries.has(path) : entries.get(path) === after,
    );
    return this.treeWith(untouched.map(({ path, before }) => [path, before]));
  }

  /** Sets entries of the index, and returns its tree. The files stay as they are. */
  async treeWith(entries: [path: string, entry: string][]): Promise<string> {
    await this.#setEntries(entries);
    return this.#writeTree();
  }

  async #writeTree(): Promise<string> {
    const tree = await this.#git(['write-tree']);
    this.#holds = tree;
    return tree;
  }
}
