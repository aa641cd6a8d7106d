// git reports what a large or partial repository lacks in words that give neither the cause nor the remedy.
import { withoutLogins } from '../shell/environment.ts';

export const INSTALL_LFS = 'Install git-lfs (sudo apt install git-lfs), and run: git lfs install';
export const FETCH_ALL = 'git fetch --refetch --no-filter';

const CAUSES: [sign: RegExp, explanation: string][] = [
  [
    /git-lfs: (command )?not found|'lfs' is not a git command/,
    `This repository uses Git LFS, and git-lfs is not installed. ${INSTALL_LFS}`,
  ],
  [
    /smudge filter lfs failed|\(missing\) |Unable to find source for object/,
    'The content of a Git LFS file is not in your repository, and could not be downloaded. Run there: git lfs fetch --all',
  ],
  [
    /from promisor remote/,
    `This repository is a partial clone, and could not fetch what it lacks. Make its remote reachable without a prompt, or run there: ${FETCH_ALL}`,
  ],
];

/** git's complaint, after its cause and remedy where those are known. */
export function explained(complaint: string): string {
  const explanation = CAUSES.find(([sign]) => sign.test(complaint))?.[1];
  return explanation ? `${explanation}\n${withoutLogins(complaint)}` : complaint;
}
