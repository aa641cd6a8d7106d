// Turns a workspace's files into trees and commits, and sets the files to those again.

import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { refuseUnfiltered } from '../../platform/git/lfs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { mergeChanges } from '../../platform/git/three-way.ts';
import type { TreeChange, WorkTree } from '../../platform/git/work-tree.ts';
import { newId } from '../../platform/ids.ts';
import type { Snapshot } from '../runs/run.ts';
import type { Start } from './tables.ts';
import type { Workspace } from './workspace.ts';

export class Snapshots {
  constructor(
    private readonly workspace: Workspace,
    /** The files through Muster's usual index. */
    private readonly tree: WorkTree,
    private readonly treeWithIndex: (indexFile: string, repository?: Repository) => WorkTree,
  ) {}

  async #stage(base: string, through = this.tree): Promise<string> {
    await through.load(base);
    return through.snapshot(this.workspace.at('exclude'), {
      isUsersOwn: this.workspace.spec.inPlace,
      within: await this.#mayDifferFrom(base),
    });
  }

  /** A layer shows which of the top folders were written to. With none, any file may differ, and nothing is returned. */
  async #mayDifferFrom(base: string): Promise<string[] | undefined> {
    const { whole, ownFolder } = this.workspace.layers;
    if (!whole?.commit) return undefined;
    const [written, changed] = await Promise.all([
      readdir(ownFolder),
      this.workspace.repository.topChanges(whole.commit, base),
    ]);
    return [...new Set([...written, ...changed])];
  }

  /** The trees of the folder as it stands, and of the work in it. */
  async #readWork(start: Pick<Start, 'commit'>, through: WorkTree): Promise<{ files: string; tree: string }> {
    const files = await this.#stage(start.commit, through);
    const leftovers: TreeChange[] = JSON.parse(
      await readFile(this.workspace.at('leftovers.json'), 'utf8').catch(() => '[]'),
    );
    return { files, tree: leftovers.length > 0 ? await through.snapshotWithout(leftovers) : files };
  }

  /**
   * The repository with what `preview` stored. That is kept apart, where no command can read it: a process that is
   * still running could swap in a link while git reads.
   */
  previews(): Promise<Repository> {
    return this.workspace.repository.withObjectsIn(this.workspace.at('preview'));
  }

  /** The tree of the work as it stands. It disturbs no run that is under way. */
  async preview(start: Start): Promise<string> {
    const through = this.treeWithIndex(this.workspace.at(`preview/${newId('index')}`), await this.previews());
    return (await this.#aside((tree) => this.#readWork(start, tree), through)).tree;
  }

  /** Makes later looks at the files quicker. Only the workspace's run may call it. */
  settle(): Promise<void> {
    return this.tree.settle();
  }

  /** Notes how the files differ from `commit` after copying and the set-up. That is not the task's work. */
  async noteLeftovers(commit: string): Promise<void> {
    const changes = await this.tree.changes(commit, await this.#stage(commit));
    if (changes.length > 0) await writeFileAtomic(this.workspace.at('leftovers.json'), JSON.stringify(changes));
    await this.workspace.submodules.noteLeftovers();
  }

  /** Commits the work as it stands, under a private ref. Unchanged files give the start commit itself. */
  async take(
    start: Pick<Start, 'commit' | 'resultParents' | 'replaces'>,
    message: string,
    through = this.tree,
  ): Promise<Snapshot> {
    const { files, tree } = await this.#readWork(start, through);
    if (!this.workspace.spec.inPlace) await refuseUnfiltered(this.workspace.repository, through, start.commit, tree);
    if (through === this.tree) await this.workspace.submodules.snapshot();
    const isUnchanged = !start.replaces && tree === (await this.workspace.repository.treeOf(start.commit));
    const commit = isUnchanged
      ? start.commit
      : await this.workspace.repository.commit(tree, start.resultParents, message);
    // Nothing is ever restored into the user's folder, and the start has a ref of its own.
    if (!(isUnchanged && this.workspace.spec.inPlace))
      await this.workspace.repository.setRef(this.workspace.ref('snapshot'), commit);
    return { commit, files };
  }

  /** The same, through an index of its own, since a run may begin meanwhile. */
  async takeAside(start: Start): Promise<void> {
    await this.#aside((tree) => this.take(start, 'Work in progress', tree));
  }

  /** The tree of the work in a folder that no run is using. */
  async treeAtRest(start: Pick<Start, 'commit'>): Promise<string> {
    return (await this.#aside((tree) => this.#readWork(start, tree))).tree;
  }

  async #aside<Result>(
    use: (tree: WorkTree) => Promise<Result>,
    tree = this.treeWithIndex(this.workspace.at(newId('index'))),
  ): Promise<Result> {
    try {
      if (existsSync(this.tree.indexFile)) await tree.copy(this.tree);
      return await use(tree);
    } finally {
      await rm(tree.indexFile, { force: true });
    }
  }

  /** The tree of the folder as it stands, with what `setup` left in it. */
  async filesNow(start: Start): Promise<string> {
    await this.settle();
    return this.#stage(start.commit);
  }

  /** Sets the files to a tree, and leaves alone what git ignores. */
  async setFiles(start: Start, tree: string): Promise<void> {
    await this.tree.load(start.commit);
    await this.tree.refresh();
    if ((await this.#stage(start.commit)) !== (await this.workspace.repository.treeOf(tree)))
      await this.workspace.submodules.checkOut(tree);
  }

  /** Makes in the files the changes that lead from `base` to `theirs`. Doing so a second time changes nothing. */
  async takeChanges(start: Start, base: string, theirs: string): Promise<{ conflicts: string[] }> {
    if (await this.tree.switchIfUndisturbed(base, theirs)) return { conflicts: [] };
    await this.tree.refresh();
    const ours = await this.#stage(start.commit);
    if (ours === (await this.workspace.repository.treeOf(base))) {
      await this.workspace.submodules.checkOut(theirs);
      return { conflicts: [] };
    }
    const [ourChanges, theirChanges] = [await this.tree.changes(base, ours), await this.tree.changes(base, theirs)];
    const { entries, conflicts } = await mergeChanges(this.workspace.repository, ourChanges, theirChanges);
    const aside = this.treeWithIndex(this.workspace.at('index-copy'));
    await aside.load(ours);
    await this.workspace.submodules.checkOut(await aside.treeWith(entries));
    return { conflicts: conflicts.map((path) => Buffer.from(path, 'latin1').toString()) };
  }

  /** Undoes what checks wrote, so that it enters no later snapshot. The user's own folder is left as it is. */
  async restore({ commit, files }: Snapshot): Promise<void> {
    if (this.workspace.spec.inPlace) return;
    const current = await this.#stage(files);
    await this.workspace.submodules.restore();
    if (current === files) return;
    // A person may have edited the worktree meanwhile.
    await this.workspace.repository.setRef(
      this.workspace.ref('displaced'),
      await this.workspace.repository.commit(current, [commit], 'Files as the checks left them'),
    );
    await this.workspace.submodules.checkOut(files);
  }
}
