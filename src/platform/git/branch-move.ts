import { existsSync } from 'node:fs';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MusterError } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import { glob } from '../glob.ts';
import { foldersAbove } from '../paths.ts';
import { findCheckout, git, splitOutput } from './git.ts';
import { say } from './phrases.ts';
import type { Repository } from './repository.ts';
import { isGitlink, parseChanges } from './work-tree.ts';

// Moves a branch forward that the user may have checked out, without touching anything of theirs.

/** By the file that git keeps while it is unfinished. */
const OPERATIONS = {
  MERGE_HEAD: say.merge,
  CHERRY_PICK_HEAD: say.cherryPick,
  REVERT_HEAD: say.revert,
  sequencer: say.cherryPickOrRevert,
  'rebase-apply': say.am,
  'index.lock': say.otherCommand,
};

export type Obstacle = { folder: string } & ({ operation: Text } | { files: string[] });

export class BranchMove {
  constructor(
    private readonly repository: Repository,
    /** The checkout that is most likely to have the branch. */
    private readonly folder: string,
    private readonly branch: string,
    private readonly from: string,
    private readonly to: string,
  ) {}

  async #checkout(): Promise<string | undefined> {
    const own = existsSync(this.folder)
      ? await findCheckout(this.folder, this.repository.env).catch(() => undefined)
      : undefined;
    if (own?.gitDir === this.repository.gitDir && own.head === this.branch) return own.root;
    const path = await this.repository.checkoutOf(this.branch);
    return path && existsSync(path) ? path : undefined;
  }

  async #gitIn(cwd: string, args: string[]): Promise<string> {
    const settings = await this.repository.withoutFilters();
    return (await git(args, { env: this.repository.env, cwd, settings, variables: { GIT_LITERAL_PATHSPECS: '1' } }))
      .stdout;
  }

  /** A rebase leaves the branch until it ends, and would then drop what was added to it. */
  async #isBeingRebased(): Promise<boolean> {
    const notes = await glob(['rebase-*/head-name', 'worktrees/*/rebase-*/head-name'], {
      cwd: this.repository.gitDir,
      absolute: true,
    });
    const names = await Promise.all(notes.map((note) => readFile(note, 'utf8').catch(() => '')));
    return names.some((name) => name.trim() === `refs/heads/${this.branch}`);
  }

  async obstacle(): Promise<Obstacle | undefined> {
    if (await this.#isBeingRebased()) return { folder: this.folder, operation: say.rebaseOf({ branch: this.branch }) };
    const folder = await this.#checkout();
    if (!folder) return undefined;
    const gitDir = await this.#gitIn(folder, ['rev-parse', '--absolute-git-dir']);
    const operation = Object.entries(OPERATIONS).find(([file]) => existsSync(join(gitDir, file)))?.[1];
    if (operation) return { folder, operation };
    const files = await this.#filesInTheWay(folder);
    return files.length > 0 ? { folder, files } : undefined;
  }

  /** git would refuse most of these too, but it names them only in prose, and it brings back a file that the user deleted. */
  async #filesInTheWay(folder: string): Promise<string[]> {
    const { stdout } = await this.repository.git(['diff-tree', '-r', '-z', '--no-renames', this.from, this.to]);
    const changes = new Map(parseChanges(stdout).map((change) => [change.path, change]));
    const status = await this.#gitIn(folder, [
      'status',
      '--porcelain',
      '-z',
      '--no-renames',
      '--untracked-files=no',
      '--ignore-submodules=dirty',
    ]);
    // git leaves a submodule's folder at the commit that it is at, so only a staged move is in the way.
    const isAtOwnCommit = (entry: string) =>
      entry.startsWith(' M') && isGitlink(changes.get(entry.slice(3))?.before ?? '');
    const found = new Set(
      splitOutput(status, '\0')
        .filter((entry) => !isAtOwnCommit(entry))
        .map((entry) => entry.slice(3))
        .filter((path) => changes.has(path)),
    );

    const entryAt = (path: string) => lstat(join(folder, path)).catch(() => undefined);
    const places = new Set<string>();
    const becomesFile = (path: string) => /^1[02]/.test(changes.get(path)?.after ?? '');
    for (const { path, before } of changes.values()) {
      // To make room for a file, git would delete a submodule's folder with all that is in it.
      const isReplaced = isGitlink(before) && [path, ...foldersAbove(path)].some(becomesFile);
      if (isReplaced && (await readdir(join(folder, path)).catch(() => [])).length > 0) found.add(path);
      if (!before.startsWith('000000')) continue;
      const entry = await entryAt(path);
      if (entry && (!entry.isDirectory() || (await this.#gitIn(folder, ['ls-files', '--others', '--', path]))))
        found.add(path);
      for (let place = dirname(path); place !== '.'; place = dirname(place)) places.add(place);
    }
    for (const place of places)
      if (!changes.has(place) && (await entryAt(place))?.isDirectory() === false) found.add(place);
    return [...found].sort();
  }

  /** Throws, having changed nothing, if the branch is no longer where it was or git finds something in the way. */
  perform(reason: string): Promise<void> {
    const { repository, branch, from, to } = this;
    return repository.exclusively(async () => {
      const [folder, current] = [await this.#checkout(), await repository.resolve(`refs/heads/${branch}`)];
      if (current && current !== from) throw new MusterError('git_failed', say.branchMoved({ branch }));
      if (!folder)
        return void (await repository.git(['update-ref', '-m', reason, `refs/heads/${branch}`, to, current ?? '']));
      // The user's own settings for merges must not make this anything but a fast-forward.
      await this.#gitIn(folder, [
        'merge',
        '--quiet',
        '--ff-only',
        '--no-autostash',
        '--no-overwrite-ignore',
        '--no-squash',
        '--no-verify-signatures',
        to,
      ]);
    });
  }
}
