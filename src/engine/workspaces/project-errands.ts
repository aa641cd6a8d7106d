// What a board's host does in the user's repository, for a run of its own or of another host.
import { resolve } from 'node:path';
import { MusterError } from '../../contract/errors.ts';
import { Repository } from '../../platform/git/repository.ts';
import { withoutLogins } from '../../platform/shell/environment.ts';
import { endLeftoverProcesses } from '../../platform/shell/supervisor.ts';
import type { Engine } from '../engine.ts';
import type { WorkspaceSpec } from '../runs/run.ts';
import type { FolderFiles, Stamps } from './folder-copy.ts';
import { readFolder } from './folder-copy.ts';
import type { Description } from './project.ts';
import { Project, usesOrigin } from './project.ts';
import type { Start } from './tables.ts';
import { Workspace } from './workspace.ts';

export type InProject<Input, Result> = (input: Input & { spec: WorkspaceSpec }, signal: AbortSignal) => Promise<Result>;

export interface ProjectErrands {
  /** With the tip, if that is wanted and can be had, which saves asking again. */
  describe: InProject<{ known: Stamps; withTip: boolean }, Description & { files: FolderFiles; tip?: string }>;
  tip: InProject<{ isForAnother: boolean }, string>;
  share: InProject<{ commits: string[] }, void>;
  branches: InProject<{ globs: string[] }, string[]>;
  /** Returns where it was, if it was there. */
  ensureBranch: InProject<{ branch: string; base: string }, string | undefined>;
  moveBranch: InProject<{ branch: string; base: string | null; commit: string }, void>;
  /** Commits a workspace that is at rest. */
  saveWork: InProject<{ start: Start }, string>;
}

/** As another machine would write it. A password in it stays here. */
async function originOf(repository: Repository, folder: string): Promise<string | null> {
  if (!(await usesOrigin(repository))) return null;
  const { stdout: url } = await repository.git(['remote', 'get-url', '--push', 'origin']);
  if (/^https?:/.test(url)) return withoutLogins(url);
  return url.includes(':') ? url : resolve(folder, url);
}

export function projectErrands(engine: Engine): ProjectErrands {
  const repositoryOf = ({ gitDir }: WorkspaceSpec) => new Repository(gitDir, engine.env);
  async function opened(spec: WorkspaceSpec): Promise<Repository> {
    const repository = repositoryOf(spec);
    if (spec.isPrivate) await repository.createIfMissing(spec.target);
    return repository;
  }
  const tip: ProjectErrands['tip'] = async ({ spec, isForAnother }, signal) => {
    const commit = await (await opened(spec)).tipOf(spec.target);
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
        identity: await repository.identity(),
        files: await readFolder(engine, spec, known),
        tip: withTip ? await tip({ spec, isForAnother: true }, signal).catch(() => undefined) : undefined,
      };
    },
    async share({ spec, commits }, signal) {
      const project = new Project(engine, spec, { signal });
      await project.need(commits);
      await project.push(commits);
    },
    branches: async ({ spec, globs }) => [...(await repositoryOf(spec).branchTips(globs)).keys()],
    async ensureBranch({ spec, branch, base }) {
      const current = await repositoryOf(spec).resolve(`refs/heads/${branch}`);
      if (!current) await repositoryOf(spec).setBranch(branch, base);
      return current;
    },
    async moveBranch({ spec, branch, base, commit }, signal) {
      const project = new Project(engine, spec, { signal });
      const { repository } = project;
      await project.need([commit]);
      const current = await repository.resolve(`refs/heads/${branch}`);
      if (current && current !== base && !(await repository.contains(commit, current)))
        throw new MusterError(
          'git_failed',
          `Someone committed to ${branch} while the task ran. The next attempt merges those commits in.`,
        );
      if (current !== commit) await repository.setBranch(branch, commit);
    },
    async saveWork({ spec, start }) {
      const workspace = new Workspace(engine.home.workspace(spec.id), spec, engine.env);
      await endLeftoverProcesses(spec.id, engine.env);
      await workspace.clearLocks();
      if (workspace.exists) return (await workspace.snapshot(start, 'Work in progress')).commit;
      return (await workspace.repository.resolve(workspace.ref('snapshot'))) ?? start.commit;
    },
  };
}
