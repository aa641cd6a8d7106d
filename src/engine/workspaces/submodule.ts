// One submodule's folder in a workspace. Its `.git` is a private git directory, which is the agent's. Muster reads and
// writes the files through another, in the workspace's `submodules/`, so nothing is ever written to the user's copy.

import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { MusterError, wordsOf } from '../../contract/errors.ts';
import { checkedOutIn } from '../../platform/git/head.ts';
import { borrowObjects, createPrivateGit } from '../../platform/git/private-git.ts';
import { Repository } from '../../platform/git/repository.ts';
import { hasFilesOf, openSource, type Source, withoutSource } from '../../platform/git/submodule-source.ts';
import { copyIndex, hasRealFolder, WorkTree } from '../../platform/git/work-tree.ts';
import { newId } from '../../platform/ids.ts';
import { clearPlace } from '../../platform/paths.ts';
import { TAG_VARIABLE } from '../../platform/shell/supervisor.ts';
import { say } from './phrases.ts';
import type { Workspace } from './workspace.ts';

export const STORE = 'submodules';
export const SET_ASIDE = 'submodule-edits';
const DISPLACED = 'refs/muster/displaced';

interface Note {
  /** From the top of the workspace. */
  path: string;
  commit: string;
  /** The git directory that it was filled from, relative to the project's so that both may move. */
  source?: string;
  /** The submodule's `.git` and files are not all there yet. */
  isFilling?: boolean;
  /** By path, the entries that `setup` left. */
  leftovers?: Record<string, string>;
  /** For one with no source, the tree of what `setup` fetched. */
  fetched?: string;
  /** The commit that `setup` left checked out. */
  head?: string;
  /** The submodule held edits when `setup` last ran, so what differs now is not all from that. */
  wasKept?: boolean;
  /** The tree of its files at the last snapshot. Null for an empty folder. */
  snapshot?: string | null;
}

const readNote = (gitDir: string): Note | undefined =>
  existsSync(join(gitDir, 'note.json')) ? JSON.parse(readFileSync(join(gitDir, 'note.json'), 'utf8')) : undefined;

export class Submodule {
  readonly folder: string;
  readonly repository: Repository;
  readonly tree: WorkTree;

  constructor(
    private readonly workspace: Workspace,
    readonly path: string,
    /** What the tree above it records. */
    readonly commit: string,
  ) {
    const gitDir = join(workspace.at(STORE), createHash('sha256').update(path).digest('hex').slice(0, 16));
    this.folder = join(workspace.files, path);
    this.repository = new Repository(gitDir, workspace.repository.env);
    this.tree = new WorkTree(this.repository, this.folder, join(gitDir, 'index'), {
      [TAG_VARIABLE]: `${workspace.spec.id}/git`,
    });
  }

  /** The submodules, at any depth, that Muster has a note of. This starts no git. */
  static known(workspace: Workspace): Submodule[] {
    const store = workspace.at(STORE);
    const notes = existsSync(store) ? readdirSync(store).flatMap((name) => readNote(join(store, name)) ?? []) : [];
    return notes.map(({ path, commit }) => new Submodule(workspace, path, commit));
  }

  get note(): Note {
    return readNote(this.repository.gitDir) ?? { path: this.path, commit: this.commit };
  }

  async #write(note: Partial<Note>): Promise<void> {
    await this.#makeRepository();
    await writeFileAtomic(join(this.repository.gitDir, 'note.json'), JSON.stringify({ ...this.note, ...note }));
  }

  #makeRepository(): Promise<void> {
    return this.repository.createIfMissing('main', this.commit.length === 64 ? 'sha256' : 'sha1');
  }

  get source(): Source | undefined {
    const { spec, repository } = this.workspace;
    const { source } = this.note;
    if (!source) return undefined;
    return {
      repository: openSource(resolve(spec.gitDir, source), repository.env),
      folder: join(spec.folder, this.path),
    };
  }

  get isEmpty(): boolean {
    return readdirSync(this.folder).length === 0;
  }

  get #agentsGit(): string | undefined {
    return hasRealFolder(this.workspace.files, join(this.path, '.git')) ? join(this.folder, '.git') : undefined;
  }

  /** For a folder that was cleared. `checkOut` writes the files, with those of the submodules in it. */
  async fill({ repository }: Source, checkOut: () => Promise<void>): Promise<void> {
    const source = relative(this.workspace.spec.gitDir, repository.gitDir);
    await createPrivateGit(repository, { gitDir: this.repository.gitDir, commit: this.commit });
    await this.#write({ source, isFilling: true });
    await createPrivateGit(repository, { gitDir: join(this.folder, '.git'), commit: this.commit });
    await this.#markRecorded(this.commit);
    await checkOut().catch((error) => {
      throw new MusterError('git_failed', say.inSubmodule({ path: this.path, cause: wordsOf(error) }));
    });
    await copyIndex(this.tree.indexFile, join(this.folder, '.git/index'));
    await this.#write({ isFilling: false });
  }

  /** `git submodule update` tries to fetch a commit that no ref leads to. */
  async #markRecorded(commit: string): Promise<void> {
    const gitDir = this.#agentsGit;
    if (gitDir) await writeFile(clearPlace(gitDir, 'refs/muster/recorded'), `${commit}\n`);
  }

  /** What the files should be, and what they are. */
  async #read(): Promise<[expected: string, actual: string]> {
    await this.#makeRepository();
    const { source, fetched } = this.note;
    const expected = source ? this.commit : (fetched ?? (await this.repository.git(['mktree'])).stdout);
    // Runs take turns in a workspace, so a lock is one that a crash left.
    await rm(`${this.tree.indexFile}.lock`, { force: true });
    await this.tree.load(expected);
    return [expected, await this.tree.snapshot('/dev/null')];
  }

  get #isUntouched(): boolean {
    const { source, fetched, isFilling } = this.note;
    return !!isFilling || (!source && !fetched && this.isEmpty);
  }

  /** From the top of the workspace. Those of the submodules in it are not among them. */
  async edits(): Promise<string[]> {
    if (this.#isUntouched) return [];
    const { leftovers = {}, head } = this.note;
    const now = checkedOutIn(this.folder);
    const files = (await this.tree.changes(...(await this.#read())))
      .filter(({ path, after }) => leftovers[path] !== after)
      .map(({ path }) => `${this.path}/${Buffer.from(path, 'latin1').toString()}`);
    return now && now !== this.commit && now !== head ? [this.path, ...files] : files;
  }

  async noteLeftovers(): Promise<void> {
    if (this.#isUntouched) return;
    const [expected, actual] = await this.#read();
    const head = checkedOutIn(this.folder);
    if (!this.note.source) return this.#write({ head, fetched: actual });
    const changes = await this.tree.changes(expected, actual);
    const leftovers = Object.fromEntries(changes.map(({ path, after }) => [path, after]));
    await this.#write({ head, leftovers });
  }

  async snapshot(): Promise<void> {
    const snapshot = this.#isUntouched ? null : (await this.#read())[1];
    if (snapshot !== this.note.snapshot) await this.#write({ snapshot });
  }

  /** Back to the last snapshot. */
  async restore(): Promise<void> {
    if (this.#isUntouched || this.note.snapshot === undefined) return;
    const [expected, actual] = await this.#read();
    const snapshot = this.note.snapshot ?? expected;
    if (actual === snapshot) return;
    // A person may have edited the folder meanwhile.
    await this.repository.setRef(DISPLACED, await this.repository.commit(actual, [], 'Files as the checks left them'));
    await this.tree.checkOut(snapshot);
  }

  /** Whether edits could still be told from the files of `commit`, if that became the recorded one. */
  async canStayFor(commit: string): Promise<boolean> {
    const { source } = this;
    if (commit === this.commit) return true;
    return (
      !!source && (await hasFilesOf(source.repository, commit)) && (await withoutSource(source, commit)).length === 0
    );
  }

  /** Leaves the folder as it is, although `commit` becomes the recorded one. */
  async keep(commit: string): Promise<void> {
    await this.#markRecorded(commit);
    // The submodule's HEAD is now judged against the new commit alone.
    if (commit !== this.commit) await this.#write({ head: undefined });
    for (const submodule of this.#withInner) await submodule.#write({ wasKept: true });
  }

  get #withInner(): Submodule[] {
    return [this, ...Submodule.known(this.workspace).filter(({ path }) => path.startsWith(`${this.path}/`))];
  }

  /** What may hold the only copy of a stash, or of displaced files, joins the workspace's earlier git directories. */
  async putGitAway(): Promise<void> {
    const own = this.repository.gitDir;
    for (const gitDir of [this.#agentsGit, existsSync(join(own, DISPLACED)) && own])
      if (gitDir) await rename(gitDir, this.workspace.at(newId('git')));
  }

  /** Leaves an empty folder. With edits, what it held goes to `submodule-edits/`. */
  async clear(hasEdits: boolean): Promise<void> {
    const inside = this.#withInner;
    if (hasEdits) {
      const place = join(this.workspace.at(SET_ASIDE), newId('edits'), this.path);
      await mkdir(dirname(place), { recursive: true });
      await rename(this.folder, place);
    } else if (!this.isEmpty) {
      // After a crash, half a folder must not look like an edit.
      for (const submodule of inside) {
        await submodule.putGitAway();
        await submodule.#write({ isFilling: true });
      }
      await rm(this.folder, { recursive: true, force: true });
    }
    await mkdir(this.folder, { recursive: true });
    for (const { repository } of inside) await rm(repository.gitDir, { recursive: true, force: true });
  }

  async reconnect(): Promise<void> {
    const { source } = this;
    for (const gitDir of [this.repository.gitDir, this.#agentsGit])
      if (source && gitDir) await borrowObjects(gitDir, source.repository);
  }
}
