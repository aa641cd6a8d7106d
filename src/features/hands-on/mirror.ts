// Keeps a preview's copy in step with a task's files. The app runs on a copy, so nothing that it writes can become
// part of the work, and no check or set-up of the task has to stop it.

import { existsSync } from 'node:fs';
import { ToolError } from '../../engine/sessions/tool-error.ts';
import { FileAccess } from '../../engine/workspaces/file-access.ts';
import { Comparison } from '../../platform/git/comparison.ts';
import type { Place } from './place.ts';
import { lastCommitOf } from './place.ts';

export class Mirror {
  constructor(
    /** What the copy holds. */
    private tree: string,
  ) {}

  async follow(place: Place, copy: FileAccess): Promise<void> {
    const { workspace, record, project, isHere } = place;
    const start = isHere && record?.start;
    const repository = existsSync(workspace.root) ? await workspace.snapshots.previews() : project.repository;
    const tree = start ? await workspace.snapshots.preview(start) : await lastCommitOf(place);
    if (tree === this.tree) return;
    const comparison = new Comparison(repository, this.tree, tree);
    // git may have followed a link that the agent swapped in, so it only says which files to read.
    const live = start && (await FileAccess.within(workspace.files));
    const gone = (error: NodeJS.ErrnoException) => {
      if (!(error instanceof ToolError) && !['ENOENT', 'ENOTDIR', 'EEXIST', 'EISDIR'].includes(error.code ?? ''))
        throw error;
    };
    const files = await comparison.files();
    for (const { path, old_path, kind } of files)
      if (old_path || !kind) await copy.remove(old_path ?? path).catch(gone);
    for (const { path, kind } of files) {
      if (kind !== 'file' && kind !== 'executable') continue;
      const write = (content: AsyncIterable<Buffer>) => copy.write(path, content, kind === 'file' ? 0o644 : 0o755);
      await (live
        ? live.withFile(path, (file) => write(file.createReadStream({ autoClose: false })))
        : write((await comparison.read(path)).content)
      ).catch(gone);
    }
    this.tree = tree;
  }
}
