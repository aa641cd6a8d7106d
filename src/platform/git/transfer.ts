// Moves commits between machines. They are fetched by id, so a ref only keeps one alive, and a stale push harms nothing.
import { withoutLogins } from '../shell/environment.ts';
import { networkOptions } from './push.ts';
import type { Repository } from './repository.ts';

export interface Remote {
  /** An address, or a remote's name. */
  url: string;
  token?: string;
  /** What a relative address starts from. */
  cwd?: string;
}

/** Returns what went wrong. */
async function talkTo(repository: Repository, { token, cwd }: Remote, args: string[], signal: AbortSignal) {
  const options = networkOptions(repository, signal);
  // In the environment, since anyone can read a command line.
  const login = token && {
    ...{ GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'http.extraHeader' },
    GIT_CONFIG_VALUE_0: `Authorization: Bearer ${token}`,
  };
  const { code, stderr } = await repository.git(args, {
    ...options,
    cwd,
    // A Muster server is reached directly, so that no proxy sees its token.
    settings: ['protocol.version=2', ...(token ? ['http.proxy='] : [])],
    variables: { ...options.variables, ...login },
  });
  return code === 0 ? undefined : withoutLogins(stderr);
}

export function fetchCommits(repository: Repository, remote: Remote, refspecs: string[], signal: AbortSignal) {
  const quietly = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-prune', '--update-shallow'];
  return talkTo(repository, remote, ['fetch', ...quietly, '--', remote.url, ...refspecs], signal);
}

export function pushCommits(repository: Repository, remote: Remote, refspecs: string[], signal: AbortSignal) {
  return talkTo(repository, remote, ['push', '--quiet', '--no-follow-tags', '--', remote.url, ...refspecs], signal);
}
