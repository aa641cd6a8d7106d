// A workspace on disk. Beside the files that commands work on, it keeps what Muster knows about them:
//
//   work/           the files (unless the task works in the board's own folder)
//   index           Muster's index of them        exclude         what snapshots leave out
//   gitlink         the worktree's real .git file leftovers.json  what `setup` changed
//   git/            the agent's own git directory home/ tmp/ output/  see sandbox.ts
//   preview/        git objects of unfinished work that someone has looked at
//   checked/        the git directory that checks see here, with the result as HEAD
//   submodules/     Muster's git directory for each   submodule-edits/  edited ones that had to make way
//   layers/         see layers.ts                 installed.json  see install-result.ts
//   handed-over     see hand-edits.ts             rewind/  see rewind-points.ts
//   at-rest          there while no process can be bare            there from the checkout until the set-up has run

import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { copyFile, cp, lstat, lutimes, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { problemOf } from '../../contract/errors.ts';
import type { Env } from '../../platform/config/home.ts';
import { git } from '../../platform/git/git.ts';
import { withLfsStores } from '../../platform/git/lfs.ts';
import { borrowObjects, createPrivateGit } from '../../platform/git/private-git.ts';
import { tipFor } from '../../platform/git/remotes.ts';
import { Repository } from '../../platform/git/repository.ts';
import { WorkTree } from '../../platform/git/work-tree.ts';
import { addWorktree } from '../../platform/git/worktrees.ts';
import { newId } from '../../platform/ids.ts';
import { clearPlace, removeFolder } from '../../platform/paths.ts';
import { TAG_VARIABLE } from '../../platform/shell/supervisor.ts';
import type { WorkspaceSpec } from '../runs/spec.ts';
import { evictGuests, whileGuestsAreFrozen } from './guests.ts';
import { Layers, WHOLE } from './layers.ts';
import { Snapshots } from './snapshots.ts';
import { STORE } from './submodule.ts';
import { Submodules } from './submodules.ts';

/** File tools write under this prefix and then rename; one that a crash left behind is not work. */
export const DRAFT_PREFIX = '.muster-draft-';

export const TRASH = 'trash';
export const HANDED_OVER = 'handed-over';

/** A command may have left a folder that cannot be removed. That only costs space. */
export async function discardFolder(root: string): Promise<void> {
  await evictGuests(root);
  // The folder is moved away first, so that a crash leaves no half of a workspace for a snapshot to take as work.
  const trash = join(dirname(root), newId(TRASH));
  await rename(root, trash)
    .then(() => removeFolder(trash))
    .catch(() => {});
}

type RefName = 'snapshot' | 'displaced';

export const workspaceRef = (id: string, name: RefName) => `refs/muster/${id}/${name}`;

export class Workspace {
  readonly files: string;
  readonly repository: Repository;
  /** The git directory that commands see, and the file that points them at it. */
  readonly privateGit: string;
  readonly privateGitlink: string;
  readonly submodules: Submodules;
  readonly layers: Layers;
  readonly snapshots: Snapshots;
  readonly #tree: WorkTree;

  constructor(
    readonly root: string,
    readonly spec: WorkspaceSpec,
    private readonly env: Env,
    view: '.' | 'checked' = '.',
  ) {
    this.privateGit = join(root, view, 'git');
    this.privateGitlink = join(root, view, 'private-gitlink');
    this.files = spec.inPlace ? spec.folder : this.at('work');
    this.repository = new Repository(spec.gitDir, env);
    this.layers = new Layers(root, this.files, env);
    this.#tree = this.#treeWithIndex(this.at('index'));
    this.submodules = new Submodules(this, this.#tree);
    this.snapshots = new Snapshots(this, this.#tree, (...args) => this.#treeWithIndex(...args));
  }

  at(name: string): string {
    return join(this.root, name);
  }

  ref(name: RefName): string {
    return workspaceRef(this.spec.id, name);
  }

  get exists(): boolean {
    return existsSync(this.files) && existsSync(this.at(this.spec.inPlace ? 'exclude' : 'gitlink'));
  }

  discard(): Promise<void> {
    return discardFolder(this.root);
  }

  #treeWithIndex(indexFile: string, repository = this.repository): WorkTree {
    const variables = { [TAG_VARIABLE]: `${this.spec.id}/git` };
    // No command can read what is stored for a preview, so a person's terminal need not stand still for that.
    const isPreview = repository !== this.repository;
    return new WorkTree(repository, this.files, indexFile, variables, (work) =>
      isPreview ? this.layers.withTracked(work) : whileGuestsAreFrozen(this.root, () => this.layers.withTracked(work)),
    );
  }

  /** The commit that the files were set to, while they still wait for their install and set-up. */
  get bareAt(): string | undefined {
    return existsSync(this.at('bare')) ? readFileSync(this.at('bare'), 'utf8') : undefined;
  }

  set bareAt(commit: string | undefined) {
    if (commit) writeFileAtomic.sync(this.at('bare'), commit);
    else rmSync(this.at('bare'), { force: true });
  }

  /** Says how the last run left it. One that was cut off may have left processes. */
  enter(): 'in_use' | 'at_rest' {
    if (!existsSync(this.root)) return 'at_rest';
    if (!existsSync(this.at('at-rest'))) return 'in_use';
    rmSync(this.at('at-rest'));
    return 'at_rest';
  }

  /** For when all its processes have ended. Without the mark, the next run only looks for them. */
  leave(): void {
    if (existsSync(this.root)) problemOf(() => writeFileSync(this.at('at-rest'), ''));
  }

  /** For use once the processes of an earlier life are gone. */
  async clearLocks(): Promise<void> {
    await Promise.all(
      ['index.lock', 'index-copy.lock', 'git/index.lock'].map((name) => rm(this.at(name), { force: true })),
    );
  }

  async exclude(paths: string[]): Promise<void> {
    mkdirSync(this.root, { recursive: true });
    const patterns = paths.map((path) => `/${path.replaceAll(/[\\*?[ ]/g, '\\$&')}`);
    const text = [`${DRAFT_PREFIX}*`, ...patterns, ''].join('\n');
    // The exclusions keep secrets out of commits, and so must outlast a power cut.
    if (paths.length > 0) await writeFileAtomic(this.at('exclude'), text);
    else writeFileSync(this.at('exclude'), text);
  }

  /** Starts from the checkout's own index, which knows which files are unchanged and which are left out on purpose. */
  async borrowIndex(): Promise<void> {
    const usual = join(this.files, '.git/index');
    const ask = async () =>
      (await git(['rev-parse', '--git-path', 'index'], { env: this.env, cwd: this.files })).stdout;
    const index = existsSync(usual) ? usual : resolve(this.files, await ask());
    if (existsSync(index)) await this.#tree.borrow(index);
  }

  /**
   * Sets the files to `commit`, with HEAD at `head`, so that the difference shows as uncommitted work.
   * Edits inside submodules are in no commit, and stay. For work that starts over they are set aside.
   */
  async reset(commit: string, head: string, branch: string, { startsOver = false } = {}): Promise<void> {
    await evictGuests(this.root);
    await rm(this.at(HANDED_OVER), { force: true });
    if (this.exists) await this.#tree.snapshot(this.at('exclude'));
    else await this.#create(head);
    await this.submodules.checkOut(commit, startsOver ? 'start_over' : 'renew');
    await rm(this.at('leftovers.json'), { force: true });
    await this.moveHead(head);

    // An earlier git directory may hold the only copy of a stash.
    const earlier = this.at(newId('git'));
    if (existsSync(this.at('git'))) await rename(this.at('git'), earlier);
    await this.#makePrivateGit(head, branch);
    // The submodules that `setup` fetched have their git directories there.
    if (existsSync(join(earlier, 'modules'))) await rename(join(earlier, 'modules'), this.at('git/modules'));
  }

  /** As `reset`, for a new throw-away copy. It starts as a layer over a checkout that others share. */
  async layOver(base: { root: string; commit: string }, commit: string, head: string): Promise<void> {
    await this.#create(head);
    const layer = { ...this.layers.prepare(WHOLE, join(base.root, 'work')), commit: base.commit };
    await copyFile(this.at('gitlink'), join(this.layers.changesOf(layer), '.git'));
    await this.layers.add([layer]);
    // Whatever comes next needs the mount, and meets its failure too.
    this.layers.view().catch(() => {});
    // The copy is dated now. Nothing has changed that checkout, so git need not read the files that are as old as its index.
    await copyFile(join(base.root, 'index'), this.at('index'));
    await this.#tree.switchOver(base.commit, commit);
    await this.#makePrivateGit(head, this.spec.branch);
  }

  async #makePrivateGit(head: string, branch: string): Promise<void> {
    const { target } = this.spec;
    await createPrivateGit(this.repository, {
      gitDir: this.privateGit,
      branch,
      commit: head,
      target,
      targetTip: this.spec.followsRemote && (await tipFor(this.repository, this.spec)),
      excludeFile: this.at('exclude'),
    });
    await this.submodules.register(this.privateGit, head);
    await this.#writeIndex(head, join(this.privateGit, 'index'));
    await writeFile(this.privateGitlink, `gitdir: ${this.privateGit}\n`);
  }

  /** The same files, for commands that must see `commit` as HEAD. The agent's own git directory stays as it is. */
  async seenAs(commit: string, branch: string): Promise<Workspace> {
    const view = new Workspace(this.root, this.spec, this.env, 'checked');
    await rm(this.at('checked'), { recursive: true, force: true });
    await view.#makePrivateGit(commit, branch);
    return view;
  }

  /** What the private git directories read elsewhere. A submodule that `setup` fetched has its own in the agent's. */
  async borrowedFolders(): Promise<string[]> {
    const objects = withLfsStores(await this.repository.objectFolders());
    const needsAgentsGit = this.privateGit !== this.at('git') && existsSync(this.at('git/modules'));
    return [...objects, ...(await this.submodules.objectFolders()), ...(needsAgentsGit ? [this.at('git')] : [])];
  }

  /** What differs inside submodules, and so is in no snapshot. A submodule's own path means that its HEAD has moved. */
  async submoduleEdits(): Promise<string[]> {
    return this.exists ? this.submodules.edits() : [];
  }

  /** What the folder holds beyond its last snapshot: ignored files, and empty folders. */
  unversioned(): Promise<string[]> {
    return this.#tree.others();
  }

  /** Of that, what no later snapshot would take either. */
  ignored(): Promise<string[]> {
    return this.#tree.ignored(this.at('exclude'));
  }

  /** For new files. A build tool then finds its output, copied from `source`, as fresh as it is there. */
  async takeTimesFrom(source: Workspace): Promise<void> {
    for (const path of await this.#tree.paths()) {
      const entry = await lstat(join(source.files, path)).catch(() => undefined);
      if (entry?.isFile()) await lutimes(join(this.files, path), entry.atime, entry.mtimeMs / 1000).catch(() => {});
    }
    await this.#tree.refresh();
  }

  /** After the repository has moved, points the folder and the private git directory at its new place. */
  async reconnect(): Promise<void> {
    const { gitDir, inPlace, isScratch } = this.spec;
    if (inPlace || !this.exists || !existsSync(this.privateGit)) return;
    await borrowObjects(this.privateGit, this.repository);
    await this.submodules.reconnect();
    if (isScratch) return;
    const entry = join(gitDir, 'worktrees', basename(await this.worktreeEntry()));
    await writeFileAtomic(this.at('gitlink'), `gitdir: ${entry}\n`);
    await this.linkGit('gitlink');
  }

  async #create(head: string): Promise<void> {
    const names = ['work', 'index', 'gitlink', 'installed.json', STORE];
    await this.layers.drop(this.layers.all);
    await Promise.all(names.map((name) => rm(this.at(name), { recursive: true, force: true })));
    if (this.spec.isScratch) {
      await mkdir(this.files);
      await writeFile(join(this.files, '.git'), `gitdir: ${this.at('git')}\n`);
    } else await addWorktree(this.repository, this.files, head, this.spec.id);
    await writeFileAtomic(this.at('gitlink'), await readFile(join(this.files, '.git')));
  }

  /** Where the repository keeps what it knows of this worktree. */
  async worktreeEntry(): Promise<string> {
    return resolve(this.files, (await readFile(this.at('gitlink'), 'utf8')).replace('gitdir:', '').trim());
  }

  /** Keeps `git status` truthful for a person who looks into the worktree. */
  async moveHead(commit: string): Promise<void> {
    if (this.spec.isScratch || this.spec.inPlace) return;
    const gitDir = await this.worktreeEntry();
    if (!existsSync(gitDir)) return;
    await this.#writeIndex(commit, join(gitDir, 'index'));
    await writeFileAtomic(join(gitDir, 'HEAD'), `${commit}\n`, { fsync: false });
  }

  /** Going from a copy of Muster's index keeps the file times, so git need not read every file again. */
  async #writeIndex(commit: string, destination: string): Promise<void> {
    const aside = this.#treeWithIndex(this.at('index-copy'));
    await aside.copy(this.#tree);
    await aside.load(commit);
    await cp(aside.indexFile, destination, { preserveTimestamps: true });
  }

  /** Points the files' `.git` at the agent's git directory, or back at the real worktree. */
  async linkGit(which: 'private-gitlink' | 'gitlink'): Promise<void> {
    if (this.spec.inPlace || !this.exists) return;
    const [link, place] = [
      await readFile(which === 'gitlink' ? this.at(which) : this.privateGitlink),
      join(this.files, '.git'),
    ];
    // Checks that run side by side each ask for this, so it happens in one go, and only once.
    const found = lstatSync(place, { throwIfNoEntry: false });
    if (found?.isFile() && found.size === link.length && readFileSync(place).equals(link)) return;
    writeFileSync(clearPlace(this.files, '.git'), link);
  }
}
