import { existsSync, readFileSync } from 'node:fs';
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { MusterError } from '../../contract/errors.ts';
import { stampOf } from '../config/config-file.ts';
import type { Env } from '../config/home.ts';
import { Locks } from '../locks.ts';
import { Memo } from '../memo.ts';
import { readAtMost } from '../streams.ts';
import { currentConfig } from './config.ts';
import { type GitOptions, type GitResult, git, gitOutput, splitOutput } from './git.ts';
import { say } from './phrases.ts';

const repositoryLocks = new Locks();
/** By a commit's id, or by the stamps of the files that they follow from. */
const facts = new Memo();

/** Filters that are installed programs. Any other may run a script from the worktree, which an agent can rewrite. */
const TRUSTED_FILTERS = /^filter\.(lfs|git-crypt.*)\.\w+$/;

export const isCommitId = (name: string) => /^[0-9a-f]{40,64}$/.test(name);

/** A terminal would obey the rest when it shows the log. */
export const plainText = (text: string) =>
  stripVTControlCharacters(text)
    .replaceAll(/\r\n?/g, '\n')
    .replaceAll(/[^\P{Cc}\n\t]/gu, '');

/** A subject is one line, whatever the title holds. */
export const commitMessage = (subject: string, body = '') => `${subject.trim().replaceAll(/\s+/g, ' ')}\n\n${body}`;

export interface Excerpt {
  bytes: Buffer;
  /** Of the whole file. */
  size: number;
}

export interface Identity {
  name: string;
  email: string;
}

/** A repository's objects and refs. Nothing here touches a checkout. */
export class Repository {
  #config?: Promise<Map<string, string>>;

  constructor(
    readonly gitDir: string,
    readonly env: Env,
    private readonly variables: Env = {},
  ) {}

  git(args: string[], options: Partial<GitOptions> = {}): Promise<GitResult> {
    return git(args, this.#options(options));
  }

  stream(args: string[], options: Partial<GitOptions> & { feed?: Readable } = {}): AsyncGenerator<Buffer> {
    return gitOutput(args, this.#options(options));
  }

  #options(options: Partial<GitOptions>): GitOptions {
    return { ...options, env: this.env, variables: { GIT_DIR: this.gitDir, ...this.variables, ...options.variables } };
  }

  /** The same repository, except that new objects go to this folder and the real one never has them. */
  async withObjectsIn(folder: string): Promise<Repository> {
    await mkdir(join(folder, 'info'), { recursive: true });
    await writeFileAtomic(join(folder, 'info/alternates'), `${join(this.gitDir, 'objects')}\n`, { fsync: false });
    return new Repository(this.gitDir, this.env, { GIT_OBJECT_DIRECTORY: folder });
  }

  /** The same repository, except that its commits bear the date of this one. Making one again then gives the same id. */
  async datedLike(commit: string): Promise<Repository> {
    const date = await this.describe(commit, '%cI');
    return new Repository(this.gitDir, this.env, {
      ...this.variables,
      GIT_AUTHOR_DATE: date,
      GIT_COMMITTER_DATE: date,
    });
  }

  /** `format` is git's, such as %B for the message. */
  describe(commit: string, format: string): Promise<string> {
    const args = ['rev-list', '--no-commit-header', '--max-count=1', `--format=${format}`, commit];
    return facts.of([this.gitDir, args], () => this.#output(args));
  }

  /** Of the latest commits that are no merges. */
  async latestSubjects(commit: string, count: number): Promise<string[]> {
    const args = ['rev-list', '--no-commit-header', '--no-merges', `--max-count=${count}`, '--format=%s', commit];
    return splitOutput(await facts.of([this.gitDir, args], () => this.#output(args)));
  }

  /** Whether the user's git signs each commit. */
  signs(): Promise<boolean> {
    return this.isOn('commit.gpgsign', false);
  }

  /** A boolean setting, by its key in lower case. One with no value is on. */
  async isOn(key: string, byDefault: boolean): Promise<boolean> {
    const config = await this.config();
    return config.has(key) ? !/^(false|no|off|0|)$/i.test(config.get(key) ?? 'true') : byDefault;
  }

  async #output(args: string[], options?: Partial<GitOptions>): Promise<string> {
    return (await this.git(args, options)).stdout;
  }

  /** git's bookkeeping of worktrees and branch names does not stand two writers at once. */
  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    return repositoryLocks.with(this.gitDir, work);
  }

  /** Makes a bare repository of Muster's own, unless it is there. */
  createIfMissing(branch: string, objectFormat = 'sha1'): Promise<void> {
    return this.exclusively(async () => {
      if (existsSync(this.gitDir)) return;
      const draft = `${this.gitDir}.new`;
      await rm(draft, { recursive: true, force: true });
      const shape = [`--initial-branch=${branch}`, `--object-format=${objectFormat}`];
      await git(['init', '--quiet', '--bare', '--template=', ...shape, draft], { env: this.env });
      await rename(draft, this.gitDir);
    });
  }

  config(): Promise<Map<string, string>> {
    this.#config ??= currentConfig(this.gitDir, this.env);
    return this.#config;
  }

  async identity(): Promise<Identity> {
    const config = await this.config();
    return { name: config.get('user.name') || 'Muster', email: config.get('user.email') || 'muster@localhost' };
  }

  /** Settings that keep git from running a script that an agent could have rewritten. */
  async withoutFilters(): Promise<string[]> {
    const keys = [...(await this.config()).keys()];
    return keys.filter((key) => key.startsWith('filter.') && !TRUSTED_FILTERS.test(key)).map((key) => `${key}=`);
  }

  /** Settings for git commands that read or write files which an agent can change. */
  async workTreeSettings(): Promise<string[]> {
    const off = ['bare', 'sparseCheckout', 'splitIndex', 'untrackedCache', 'ignoreStat', 'safecrlf'];
    return [...off.map((key) => `core.${key}=false`), ...(await this.withoutFilters())];
  }

  /** The folders that hold its objects, including those it borrows. */
  async objectFolders(): Promise<string[]> {
    const folders = new Set([join(this.gitDir, 'objects')]);
    for (const folder of folders) {
      const borrowed = await readFile(join(folder, 'info/alternates'), 'utf8').catch(() => '');
      for (const line of splitOutput(borrowed)) if (!line.startsWith('#')) folders.add(resolve(folder, line));
    }
    return [...folders];
  }

  async resolve(revision: string): Promise<string | undefined> {
    // These never name a tag, so what their file holds is the commit.
    const written = /^(HEAD$|refs\/(heads|remotes|muster)\/)/.test(revision) && this.#looseRef(revision);
    if (written && isCommitId(written)) return written;
    const ask = async () => {
      const args = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`];
      return (await this.#output(args, { accept: [1] })) || undefined;
    };
    // A branch with no file of its own changes only together with the packed refs.
    const isPackedOrAbsent = !written && /^refs\/(heads|remotes)\/[^~^:@]+$/.test(revision);
    return isPackedOrAbsent ? facts.of([this.gitDir, revision, this.#packedStamp], ask) : ask();
  }

  treeOf(commit: string): Promise<string> {
    return facts.of([this.gitDir, 'tree', commit], () => this.#output(['rev-parse', `${commit}^{tree}`]));
  }

  async differ(commit: string, other: string): Promise<boolean> {
    return commit !== other && (await this.git(['diff-tree', '--quiet', commit, other], { accept: [1] })).code === 1;
  }

  /** The files and folders at the top that differ between two commits or trees. */
  async topChanges(from: string, to: string): Promise<string[]> {
    if (from === to) return [];
    const args = ['diff-tree', '-z', '--name-only', '--no-renames', from, to];
    return splitOutput(await facts.of([this.gitDir, args], () => this.#output(args)), '\0');
  }

  /** What a commit or tree holds at a path. Nothing, unless that is a file or a link. */
  async blobAt(tree: string, path: string): Promise<{ id: string; size: number } | undefined> {
    const found = await this.#output(['cat-file', '-z', '--batch-check'], {
      input: `${tree}:${path}\0`,
      accept: [128],
    });
    const [, id, size] = /^(\w+) blob (\d+)$/.exec(found) ?? [];
    return id ? { id, size: Number(size) } : undefined;
  }

  /** The latest commit that all of these contain. */
  async commonAncestor(commits: string[]): Promise<string | undefined> {
    return (await this.#output(['merge-base', '--octopus', ...commits], { accept: [1] })) || undefined;
  }

  /** The commit at the tip of a target branch. A repository with no branch yet starts from an empty commit. */
  async tipOf(target: string): Promise<string> {
    const tip = !isCommitId(target) && (await this.tipIfAny(target));
    return tip || facts.of([this.gitDir, 'tip', target, this.#packedStamp], () => this.#tipWithoutBranch(target));
  }

  /** Nothing, if there is no such branch. */
  tipIfAny(branch: string): Promise<string | undefined> {
    return this.resolve(`refs/heads/${branch}`);
  }

  looseTip(branch: string): string | undefined {
    return this.#looseRef(`refs/heads/${branch}`);
  }

  /** What the ref's own file says, if it has one. Every task asks, and starting git takes longer than all else that a small one does. */
  #looseRef(ref: string): string | undefined {
    try {
      return readFileSync(join(this.gitDir, ref), 'latin1').trim();
    } catch {
      return undefined;
    }
  }

  async #tipWithoutBranch(target: string): Promise<string> {
    const named = isCommitId(target) && (await this.resolve(target));
    if (named) return named;
    if ((await this.#output(['symbolic-ref', '--quiet', 'HEAD'], { accept: [1] })) !== `refs/heads/${target}`) {
      throw new MusterError('git_failed', say.noTarget({ target }));
    }
    // The fixed date makes it the same commit every time, so that all tasks share an ancestor.
    const date = '2000-01-01T00:00:00Z';
    return this.commit(await this.#output(['mktree']), [], 'Start from nothing', {
      GIT_AUTHOR_DATE: date,
      GIT_COMMITTER_DATE: date,
    });
  }

  /** With `signing`, the user's signer is asked, for as long as that signal allows. */
  async commit(
    tree: string,
    parents: string[],
    message: string,
    variables: Env = {},
    signing?: AbortSignal,
  ): Promise<string> {
    const { name, email } = await this.identity();
    const commit = await this.#output(
      ['commit-tree', signing ? '--gpg-sign' : '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree],
      {
        settings: [`user.name=${name}`, `user.email=${email}`],
        input: `${plainText(message).trim()}\n`,
        variables,
        signal: signing,
      },
    );
    // A new commit's tree is nearly always asked for next.
    await facts.of([this.gitDir, 'tree', commit], async () => tree);
    return commit;
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return (
      commit === ancestor ||
      (await this.git(['merge-base', '--is-ancestor', ancestor, commit], { accept: [1] })).code === 0
    );
  }

  /** The commits, in their order, less those that another one contains. */
  async independent(commits: string[]): Promise<string[]> {
    const distinct = [...new Set(commits)];
    if (distinct.length === 1) return distinct;
    const args = ['merge-base', '--independent', ...distinct];
    const kept = new Set(splitOutput(await facts.of([this.gitDir, args], () => this.#output(args))));
    return distinct.filter((commit) => kept.has(commit));
  }

  /** Whether any of a commit's files has the text. Of several lines, the longest decides. */
  holdsText(commit: string, text: string): Promise<boolean> {
    const [line = ''] = text.split(/\r?\n/).sort((a, b) => b.length - a.length);
    return facts.of([this.gitDir, 'holds', commit, line], async () => {
      const found = await this.git(['grep', '--quiet', '--fixed-strings', '-f', '-', commit], {
        input: line,
        accept: [1],
      });
      return found.code === 0;
    });
  }

  async setRef(ref: string, commit: string): Promise<void> {
    await this.git(['update-ref', ref, commit]);
  }

  /** Keeps git from ever collecting a commit that work starts from. */
  async keep(commit: string): Promise<void> {
    const ref = `refs/muster/starts/${commit}`;
    const isLoose = () => existsSync(join(this.gitDir, ref));
    if (isLoose() || (await facts.of([this.gitDir, ref, this.#packedStamp], () => this.resolve(ref)))) return;
    await this.exclusively(async () => isLoose() || this.setRef(ref, commit));
  }

  /** Differs after every change to the refs that have no file of their own. */
  get #packedStamp(): string {
    return ['packed-refs', 'reftable/tables.list', 'HEAD'].map((name) => stampOf(join(this.gitDir, name))).join();
  }

  /** Whether a file's bytes in git can be unreadable without a checkout. */
  async mayEncrypt(): Promise<boolean> {
    return [...(await this.config()).keys()].some((key) => key.startsWith('filter.git-crypt'));
  }

  /** The first bytes of a file in a commit. Links within the commit are followed. */
  excerptOf(commit: string, path: string, maxBytes: number): Promise<Excerpt | undefined> {
    return facts.of([this.gitDir, 'file', commit, path, maxBytes], async () => {
      const found = await this.#output(['cat-file', '-z', '--batch-check', '--follow-symlinks'], {
        input: `${commit}:${path}\0`,
      });
      const [, id, size] = /^(\w+) blob (\d+)$/.exec(found) ?? [];
      if (!id) return undefined;
      const { bytes } = await readAtMost(this.stream(['cat-file', 'blob', id]), maxBytes);
      return { bytes, size: Number(size) };
    });
  }

  /** The folder that has the branch checked out, if one has. */
  async checkoutOf(branch: string): Promise<string | undefined> {
    const entries = (await this.#output(['worktree', 'list', '--porcelain', '-z'])).split('\0\0');
    const entry = entries.find((lines) => lines.split('\0').includes(`branch refs/heads/${branch}`));
    return entry?.split('\0')[0]?.replace('worktree ', '');
  }

  /** The commit of each branch that matches. */
  async branchTips(globs: string[]): Promise<Map<string, string>> {
    const patterns = globs.map((glob) => `refs/heads/${glob}`);
    const lines = await this.#output(['for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', ...patterns]);
    return new Map(splitOutput(lines).map((line) => line.split(' ') as [string, string]));
  }
}
