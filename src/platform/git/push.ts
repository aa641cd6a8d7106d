import { MusterError } from '../../contract/errors.ts';
import { type Text, verbatim } from '../../contract/text.ts';
import { withoutLogins } from '../shell/environment.ts';
import { explained } from './failure.ts';
import { splitOutput } from './git.ts';
import { hasLfsContent } from './lfs.ts';
import { say } from './phrases.ts';
import type { Repository } from './repository.ts';

const TIMEOUT_MS = 300_000;
/** How the user reaches and logs in to a remote. None of them says which repository is meant. */
const FOR_THE_NETWORK = /^GIT_(SSH|SSH_COMMAND|SSH_VARIANT|ASKPASS|SSL_\w+|PROXY_\w+|CONFIG_(GLOBAL|SYSTEM))$/;

/** For a command that talks to a remote. */
export const networkOptions = ({ env }: Repository, signal: AbortSignal) => ({
  variables: Object.fromEntries(Object.entries(env).filter(([name]) => FOR_THE_NETWORK.test(name))),
  signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  accept: [1, 128],
});

/** The remote that the target follows, or else the only one, or else origin. */
async function remoteFor(repository: Repository, target: string): Promise<string> {
  const remotes = splitOutput((await repository.git(['remote'])).stdout);
  const followed = (await repository.config()).get(`branch.${target}.remote`);
  const remote = [followed, remotes.length === 1 ? remotes[0] : 'origin'].find(
    (name) => name && remotes.includes(name),
  );
  if (!remote) throw new MusterError('needs_setup', say.noRemote);
  return remote;
}

/** How GitHub knows a pushed branch. With several remotes, `gh` may take the one that was forked for the project. */
export async function headOnGitHub(repository: Repository, target: string, branch: string): Promise<string> {
  const config = await repository.config();
  const remotes = [...config.keys()].filter((key) => /^remote\..*\.url$/.test(key));
  const url = config.get(`remote.${await remoteFor(repository, target)}.url`) ?? '';
  const owner = /^(?:\w+:\/\/[^/]+\/|[^/]+:)([\w-]+)\/[^/]+\/?$/.exec(url)?.[1];
  return remotes.length > 1 && owner ? `${owner}:${branch}` : branch;
}

/** Replaces no commit but `pushed`, Muster's own last push, so what someone else has pushed to the branch stays. */
export async function pushBranch(
  repository: Repository,
  { folder, target }: { folder: string; target: string },
  branch: string,
  commit: string,
  signal: AbortSignal,
  pushed?: string,
): Promise<void> {
  const remote = await remoteFor(repository, target);
  const options = { cwd: folder, ...networkOptions(repository, signal) };
  const failure = (why: Text) => new MusterError('git_failed', say.pushFailed({ branch, why }));
  // The hook that would send Git LFS content does not run.
  if (await hasLfsContent(repository)) {
    const sent = await repository.git(['lfs', 'push', '--', remote, commit], { ...options, accept: [1, 2, 128] });
    if (sent.code !== 0) throw failure(explained(withoutLogins(`${sent.stdout}\n${sent.stderr}`.trim())));
  }
  const isRewritten = pushed && !(await repository.contains(commit, pushed));
  const lease = isRewritten ? [`--force-with-lease=refs/heads/${branch}:${pushed}`] : [];
  const { code, stderr } = await repository.git(
    ['push', '--quiet', '--no-follow-tags', ...lease, '--', remote, `${commit}:refs/heads/${branch}`],
    options,
  );
  if (code === 0) return;
  const why = /fetch first|non-fast-forward|stale info/.test(stderr)
    ? say.remoteIsAhead({ remote, branch })
    : verbatim(withoutLogins(stderr));
  throw failure(why);
}
