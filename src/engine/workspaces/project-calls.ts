// What a board's host does in the user's repository, for a run of its own or of another host.

import { resolve } from 'node:path';
import { ignoreRefusal, MusterError } from '../../contract/errors.ts';
import type { Merge } from '../../platform/git/merging.ts';
import { remoteTarget, tipFor } from '../../platform/git/remotes.ts';
import { Repository } from '../../platform/git/repository.ts';
import type { Parcel } from '../../platform/git/transfer.ts';
import { hasBranch, setTaskBranch } from '../../platform/git/worktrees.ts';
import { foldersAbove } from '../../platform/paths.ts';
import { withoutLogins } from '../../platform/shell/environment.ts';
import { endLeftoverProcesses } from '../../platform/shell/supervisor.ts';
import type { WorkspaceSpec } from '../runs/spec.ts';
import { filesUnder } from './copied-files.ts';
import { withEdits } from './edits.ts';
import type { WorkspaceEngine } from './engine.ts';
import { type FolderFiles, readFolder, type Stamps } from './folder-copy.ts';
import type { Hook } from './hook-files.ts';
import { findHooks } from './hook-files.ts';
import { say } from './phrases.ts';
import { assertNotMoved, type Description, Project, usesOrigin } from './project.ts';
import { findWorkspace } from './records.ts';
import type { Start } from './tables.ts';
import { Workspace } from './workspace.ts';

const FETCH_PATIENCE_MS = 60_000;

export type InProject<Input, Result> = (input: Input & { spec: WorkspaceSpec }, signal: AbortSignal) => Promise<Result>;

export interface ProjectCalls {
  /** With the tip, if that is wanted and can be had, which saves asking again. */
  describe: InProject<{ known: Stamps; withTip: boolean }, Description & { files: FolderFiles; tip?: string }>;
  /** With `fetches`, a target that follows its remote is fetched first. */
  tip: InProject<{ isForAnother: boolean; fetches?: boolean }, string>;
  /** Returns those that must not be pushed. */
  share: InProject<{ commits: string[] }, Parcel[]>;
  receive: InProject<{ parcel: Parcel }, void>;
  /** The first free one of `name`, `name-2` and so on, from that number. Below another branch, its slashes become hyphens. */
  freeBranch: InProject<{ name: string; from: number }, { branch: string; number: number }>;
  branches: InProject<object, string[]>;
  hooks: InProject<object, Hook[]>;
  /** The files of a hidden check, from the board's folder. */
  hiddenFiles: InProject<{ patterns: string[] }, FolderFiles>;
  /** Returns where it was, if it was there. */
  ensureBranch: InProject<{ branch: string; base: string }, string | undefined>;
  /** Moves the branch, dropping no commit but those in `from`. Returns an obstacle: a checkout of the branch, or other commits on it. */
  moveBranch: InProject<{ branch: string; from: unknown[]; commit: string }, { checkout?: string } | undefined>;
  /** Deletes the branch, unless it has moved from that commit or is checked out. Says whether it is gone. */
  dropBranch: InProject<{ branch: string; commit: string }, boolean>;
  /** The last result, with what a person has changed on its branch or in its folder since. */
  workNow: InProject<{ workspaceId: string }, Merge | undefined>;
  /** Commits a workspace that is at rest. */
  saveWork: InProject<{ start: Start }, string>;
}

declare module '../hosts/host-calls.ts' {
  interface HostCallKinds extends ProjectCalls {}
}

/** As another machine would write it. A password in it stays here. */
async function originOf(repository: Repository, folder: string): Promise<string | null> {
  if (!(await usesOrigin(repository))) return null;
  const { stdout: url } = await repository.git(['remote', 'get-url', '--push', 'origin']);
  if (/^https?:/.test(url)) return withoutLogins(url);
  return url.includes(':') ? url : resolve(folder, url);
}

export function projectCalls(engine: WorkspaceEngine): ProjectCalls {
  const repositoryOf = ({ gitDir }: WorkspaceSpec) => new Repository(gitDir, engine.env);
  async function opened(spec: WorkspaceSpec): Promise<Repository> {
    assertNotMoved(spec);
    const repository = repositoryOf(spec);
    if (spec.isPrivate) await repository.createIfMissing(spec.target);
    return repository;
  }
  const tip: ProjectCalls['tip'] = async ({ spec, isForAnother, fetches }, signal) => {
    const repository = await opened(spec);
    // Work may start from what was fetched earlier, since a pull request fetches again. The board says what is wrong.
    if (fetches && spec.followsRemote)
      await (await remoteTarget(repository, spec))
        ?.fetch(AbortSignal.any([signal, AbortSignal.timeout(FETCH_PATIENCE_MS)]))
        .catch(ignoreRefusal);
    signal.throwIfAborted();
    const commit = await tipFor(repository, spec);
    if (isForAnother) await new Project(engine, spec, { signal }).pushNew([commit]);
    return commit;
  };

  return {
    tip,
    async describe({ spec, known, withTip }, signal) {
      const repository = await opened(spec);
      return {
        origin: await originOf(repository, spec.folder),
        objectFormat: (await repository.config()).get('extensions.objectformat') ?? 'sha1',
        upstream: await repository.resolve(`refs/remotes/origin/${spec.target}`),
        identity: await repository.identity(),
        files: await readFolder(engine, spec, known),
        tip: withTip
          ? await tip({ spec, isForAnother: true, fetches: true }, signal).catch(() => undefined)
          : undefined,
      };
    },
    async share({ spec, commits }, signal) {
      const project = new Project(engine, spec, { signal });
      await project.need(commits);
      return project.push(commits);
    },
    async receive({ spec, parcel }, signal) {
      await new Project(engine, spec, { signal }).receive(parcel);
    },
    async freeBranch({ spec, name, from }) {
      const repository = repositoryOf(spec);
      // To git a branch is a file: none can be made below another, nor where there are others below.
      const areBranches = await Promise.all(foldersAbove(name).map((place) => hasBranch(repository, place, false)));
      const wanted = areBranches.includes(true) ? name.replaceAll('/', '-') : name;
      for (let number = from; ; number++) {
        const branch = number > 1 ? `${wanted}-${number}` : wanted;
        if (!(await hasBranch(repository, branch, true))) return { branch, number };
      }
    },
    branches: async ({ spec }) => [...(await repositoryOf(spec).branchTips(['**'])).keys()],
    async hooks({ spec }) {
      const repository = await opened(spec);
      return findHooks(repository, spec.folder, await tipFor(repository, spec));
    },
    async hiddenFiles({ spec, patterns }) {
      const repository = await opened(spec);
      for (const path of patterns)
        if ((await filesUnder(spec.folder, [path])).length === 0)
          throw new MusterError('needs_setup', say.noHiddenFile({ path, folder: spec.folder }));
      const files = await readFolder({ ...engine, projectPaths: () => [] }, { ...spec, copy: patterns }, {});
      const [tip, copied] = [await tipFor(repository, spec), await filesUnder(spec.folder, spec.copy)];
      for (const [path, { content = '' }] of Object.entries(files)) {
        const committed = await repository.excerptOf(tip, path, content.length + 1);
        if (copied.includes(path) || (content && committed?.bytes.toString('base64') === content))
          throw new MusterError('needs_setup', say.hiddenFileIsInSight({ path }));
      }
      return files;
    },
    async ensureBranch({ spec, branch, base }, signal) {
      const current = await repositoryOf(spec).resolve(`refs/heads/${branch}`);
      if (current) return current;
      await new Project(engine, spec, { signal }).need([base]);
      return void (await setTaskBranch(repositoryOf(spec), branch, base, spec.id));
    },
    async moveBranch({ spec, branch, from, commit }, signal) {
      const project = new Project(engine, spec, { signal });
      const { repository } = project;
      await project.need([commit]);
      const current = await repository.resolve(`refs/heads/${branch}`);
      if (current === commit) return undefined;
      if (current && !from.includes(current) && !(await repository.contains(commit, current))) return {};
      try {
        return void (await setTaskBranch(repository, branch, commit, spec.id));
      } catch (error) {
        const checkout = await repository.checkoutOf(branch);
        if (checkout) return { checkout };
        throw error;
      }
    },
    async dropBranch({ spec, branch, commit }) {
      const repository = await opened(spec);
      const current = await repository.resolve(`refs/heads/${branch}`);
      if (!current) return true;
      if (current !== commit || (await repository.checkoutOf(branch))) return false;
      // After a squash, or a reset of the target, nothing else may hold the commit.
      await repository.keep(commit);
      await repository.exclusively(() => repository.git(['update-ref', '-d', `refs/heads/${branch}`, commit]));
      return true;
    },
    async workNow({ spec: asking, workspaceId }, signal) {
      const spec = { ...asking, id: workspaceId, isScratch: false };
      const record = await findWorkspace(engine.db, spec.id);
      if (!record?.result || !record.branch) return undefined;
      await new Project(engine, spec, { signal }).need([record.result.commit]);
      const branchTip = await repositoryOf(spec).resolve(`refs/heads/${record.branch}`);
      return withEdits(engine, new Workspace(engine.home.workspace(spec.id), spec, engine.env), record, branchTip);
    },
    async saveWork({ spec, start }) {
      const workspace = new Workspace(engine.home.workspace(spec.id), spec, engine.env);
      await endLeftoverProcesses(spec.id, engine.env);
      await workspace.clearLocks();
      if (workspace.exists) return (await workspace.snapshots.take(start, 'Work in progress')).commit;
      return (await workspace.repository.resolve(workspace.ref('snapshot'))) ?? start.commit;
    },
  };
}
