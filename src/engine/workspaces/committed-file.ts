// A sub-agent that only reads and edits files that git tracks needs no clone: it works on the commit that the clone
// would be made from.
import { mkdtemp, open, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative, resolve, sep } from 'node:path';
import { convertsFiles } from '../../platform/git/config.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { foldersAbove, isWithin } from '../../platform/paths.ts';
import type { WorkspaceContext } from './context.ts';
import type { FileAccess } from './file-access.ts';
import { savedAs } from './prepare.ts';

export type OneFile = Pick<FileAccess, 'withFile'> & { write(path: string, content: string): Promise<void> };

/** Nothing, unless it is a regular file whose bytes in git are those of a checkout. */
async function plainBlob(repository: Repository, commit: string, name: string) {
  if (await convertsFiles(repository.gitDir, repository.env)) return undefined;
  const attributes = ['.', ...foldersAbove(name)].map((folder) => join(folder, '.gitattributes'));
  const { stdout } = await repository.git(['ls-tree', '-z', commit, '--', name, ...attributes], {
    variables: { GIT_LITERAL_PATHSPECS: '1' },
  });
  const [, id, found] = /^100\d+ blob (\w+)\t([^\0]+)\0$/.exec(stdout) ?? [];
  return found === name ? id : undefined;
}

export async function committedFile(context: WorkspaceContext, path: string): Promise<OneFile | undefined> {
  const { workspace, lease, project } = context;
  const { repository, files, spec } = workspace;
  const [start, whole] = [context.record?.start, resolve(files, path)];
  const commit = start?.pending;
  if (!spec.clonedFrom || !commit || whole === files || !isWithin(whole, files) || /\0|\.\./.test(path))
    return undefined;
  const name = relative(files, whole);
  const blob = await plainBlob(repository, commit, name);
  if (!blob) return undefined;

  return {
    async withFile(_, use) {
      // Another call may be making the clone, which empties the workspace's folder.
      const folder = await mkdtemp(join(tmpdir(), 'muster-file-'));
      try {
        await writeFile(join(folder, 'draft'), repository.stream(['cat-file', 'blob', blob]));
        const handle = await open(join(folder, 'draft'));
        return await use(handle, (await handle.stat()).size).finally(() => handle.close());
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    },

    async write(_, content) {
      const { stdout: written } = await repository.git(['hash-object', '-w', '--stdin'], { input: content });
      const tree = await repository.treeWithBlob(commit, name.split(sep), written);
      const pending = await repository.commit(tree, start.resultParents, 'Work in progress');
      await repository.setRef(workspace.ref('snapshot'), pending);
      await project.share([pending]);
      await lease.write((tx) =>
        context.updateRecord(tx, { start: { ...start, pending }, saved: savedAs(context, pending) }),
      );
    },
  };
}
