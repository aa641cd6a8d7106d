import { statSync, utimesSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { stampOf } from '../config/config-file.ts';
import type { Env } from '../config/home.ts';
import { Memo } from '../memo.ts';
import { splitOutput } from './git.ts';
import type { Repository } from './repository.ts';

const MOST_REMEMBERED = 2000;
const treesOfBorrowed = new Memo();
/** By index file. It outlasts a run's wait, after which git would otherwise read the whole tree again. */
const treesHeld = new Map<string, { stamp: string; tree: string }>();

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
    const { stdout } = await this.repository.git(args, {
      cwd: this.path,
      settings: await this.repository.workTreeSettings(),
      variables: { ...this.variables, GIT_WORK_TREE: this.path, GIT_INDEX_FILE: this.indexFile },
      encoding: 'latin1',
      input,
    });
    return stdout;
  }

  /**
   * Stores the folder's files as a tree, leaving out what git ignores and the patterns in `excludeFile`.
   * `git add` is no use here: it would run git inside nested repositories, under configuration that an agent wrote.
   */
  async snapshot(excludeFile: string): Promise<string> {
    for (;;) {
      const listing = await this.#git([
        'ls-files',
        '-z',
        '--modified',
        '--others',
        '--exclude-standard',
        `--exclude-from=${excludeFile}`,
      ]);
      const paths = [...new Set(splitOutput(listing, '\0'))];
      const files = paths.filter((path) => !path.endsWith('/'));
      const unchanged = paths.length === 0 && this.#holds;
      if (unchanged) return unchanged;
      if (files.length > 0) await this.#stage(files);
      const nested = paths.filter((path) => path.endsWith('/'));
      if (nested.length === 0) return this.#writeTree();
      // git would record only a pointer to a nested repository, and its files would be lost.
      // With one entry below it, it is a folder like any other; the next pass finds that entry missing and drops it.
      const emptyFile = await this.#git(['hash-object', '-w', '--stdin']);
      await this.#setEntries(nested.map((folder) => [`${folder}.muster-placeholder`, `100644 ${emptyFile}`]));
    }
  }

  /** All that the index lacks, ignored or not. A folder stands for what is in it. */
  async others(): Promise<string[]> {
    const listing = await this.#git(['ls-files', '-z', '--others', '--directory']);
    return splitOutput(Buffer.from(listing, 'latin1').toString(), '\0');
  }

  /** Removing first copes with a file that became a folder, and with a folder that became a link. */
  async #stage(paths: string[]): Promise<void> {
    this.#holds = undefined;
    const gone = splitOutput(
      await this.#git(['diff-files', '-z', '--name-only', '--diff-filter=D', '--ignore-submodules=dirty']),
      '\0',
    );
    if (gone.length > 0) await this.#git(['update-index', '--force-remove', '-z', '--stdin'], `${gone.join('\0')}\0`);
    const removed = new Set(gone);
    const present = paths.filter((path) => !removed.has(path));
    if (present.length > 0)
      await this.#git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], `${present.join('\0')}\0`);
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
  checkOut(tree: string): Promise<void> {
    return this.#read(tree, '-u');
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

  /** Starts from a copy of another's index. */
  async copy(other: WorkTree): Promise<void> {
    const held = other.#holds;
    this.#holds = undefined;
    await copyIndex(other.indexFile, this.indexFile);
    this.#holds = held;
  }

  /** The same for an index that is not Muster's, and may change at any moment. */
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
    const output = await this.#git(['diff-tree', '-r', '-z', '--no-renames', from, to]);
    return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
      ([, oldMode, newMode, oldId, newId, path = '']) => ({
        path,
        before: `${oldMode} ${oldId}`,
        after: `${newMode} ${newId}`,
      }),
    );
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
