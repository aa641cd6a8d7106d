// git reports what a large or partial repository lacks in words that give neither the cause nor the remedy.

import { lines, type Text, verbatim } from '../../contract/text.ts';
import { withoutLogins } from '../shell/environment.ts';
import { say } from './phrases.ts';

export const INSTALL_LFS = say.installLfs;
export const FETCH_ALL = 'git fetch --refetch --no-filter';

const CAUSES: [sign: RegExp, explanation: Text][] = [
  [/git-lfs: (command )?not found|'lfs' is not a git command/, say.lfsNotInstalled({ remedy: INSTALL_LFS })],
  [/smudge filter lfs failed|\(missing\) |Unable to find source for object/, say.lfsContentMissing],
  [/from promisor remote/, say.partialClone({ command: FETCH_ALL })],
];

/** git's complaint, after its cause and remedy where those are known. */
export function explained(complaint: string): Text {
  const explanation = CAUSES.find(([sign]) => sign.test(complaint))?.[1];
  return explanation ? lines(explanation, verbatim(withoutLogins(complaint))) : verbatim(complaint);
}
