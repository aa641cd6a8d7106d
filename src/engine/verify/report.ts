// The words of a receipt, and of the feedback that a model gets from it.

import type { Caveat, CheckResult, Concern, Verdict, Verification } from '../../contract/receipt.ts';
import { caveatText, concernText } from '../../contract/receipt.ts';
import { fenced } from '../../platform/models/prompt-text.ts';
import type { Findings } from '../runs/run.ts';
import type { Gate } from '../runs/spec.ts';

function ending({ timed_out, exit_code, duration_ms }: CheckResult): string {
  if (timed_out) return `timed out after ${Math.round(duration_ms / 100) / 10} s`;
  return exit_code === null ? 'was killed' : `failed with exit code ${exit_code}`;
}

const listed = (names: string[]) =>
  `${names.slice(0, 10).join(', ')}${names.length > 10 ? ` and ${names.length - 10} more` : ''}`;

function history({ failed_on_start, new_failures = [] }: CheckResult, start: string): string {
  if (failed_on_start === null) return '';
  if (!failed_on_start) return ` It passed on ${start}, so this work broke it.`;
  return ` It also failed on ${start}${new_failures.length > 0 ? `, but these failures are new: ${listed(new_failures)}` : ''}.`;
}

function logOf({ command, output, excerpt = output }: CheckResult): string {
  const pointer = /^\[Only the end is shown\. (All of it is in .*)\]/.exec(output)?.[1];
  return `$ ${command}\n${excerpt || '(no output)'}${pointer ? `\n[${pointer}]` : ''}`;
}

export const failedChecksText = (failed: CheckResult[], start = 'the start commit') => ({
  reasons: failed.map((check) => `The check \`${check.command}\` ${ending(check)}.${history(check, start)}`),
  logs: failed.map(logOf),
});

const WHOLE_SUMMARY = 'with a summary of the whole task, since it replaces the last one';
const NO_CREDENTIALS = 'No verifiable credentials were given. Saying that the work is done proves nothing.';

export const needsOwnFiles = ({ kind }: Caveat) => kind === 'uncommitted_files';

export function judge(
  { unresolved, submoduleEdits = [], brokenSetup, checks, credentials, concerns, caveats = [] }: Findings,
  verdicts: Verdict[],
  { isVerified }: Gate,
): Pick<Verification, 'passed' | 'reason' | 'error_logs'> {
  if (unresolved.length > 0)
    return { passed: false, reason: `Conflict markers remain in ${unresolved.join(', ')}.`, error_logs: '' };
  if (submoduleEdits.length > 0) {
    const reason = `It changed files inside a submodule, which no commit of this repository can hold: ${listed(submoduleEdits)}. Undo that, or make the change in the submodule's own repository. The files are kept.`;
    return { passed: false, reason, error_logs: '' };
  }
  if (brokenSetup) {
    const reason = `On a clean copy of this work, the set-up fails. ${brokenSetup.message}`;
    return { passed: false, reason, error_logs: brokenSetup.output };
  }
  const failed = failedChecksText(checks.filter(({ passed }) => !passed));
  const refusals = verdicts.filter(({ passed }) => !passed);
  const reasons = [
    ...failed.reasons,
    ...(isVerified && credentials.length === 0 ? [NO_CREDENTIALS] : []),
    ...credentials.flatMap(({ subject, mismatch }) =>
      mismatch ? `The credential \`${subject}\` is false: ${mismatch}` : [],
    ),
    ...refusals.map(({ criterion, reason }) => `The verifier did not accept "${criterion}": ${reason}`),
  ];
  const count = checks.length + verdicts.length;
  const success = count === 1 ? 'The check passed.' : `All ${count} checks passed.`;
  return {
    passed: reasons.length === 0,
    reason:
      reasons.join('\n') ||
      [...caveats.filter(needsOwnFiles).map(caveatText), success, ...concerns.slice(0, 3).map(concernText)].join(' '),
    error_logs: [...failed.logs, ...refusals.map(({ error_logs }) => error_logs)].filter(Boolean).join('\n\n'),
  };
}

/** The words of the feedback that differ between kinds of work. */
export interface FeedbackWords {
  unmet: string;
  handIn: string;
  giveUp: string;
}

export const FINISH_AGAIN: FeedbackWords = {
  unmet: 'The task is not complete',
  handIn: `call \`finish\` again, ${WHOLE_SUMMARY}`,
  giveUp: 'say so',
};

/** `citable` says what the journal holds, when the credentials were at fault. */
export function feedback(
  verification: Verification,
  { maxRounds }: Gate,
  { unmet, handIn, giveUp }: FeedbackWords,
  citable: string | false,
): string {
  const { reason, error_logs, round, verdicts } = verification;
  // A verifier is asked only once all else has passed.
  const isVerdict = verdicts.length > 0;

  return [
    `${unmet}: Muster checked your work and it did not pass (round ${round} of ${maxRounds}).`,
    reason,
    isVerdict && error_logs && `What the verifier saw, as evidence of the fault:\n${fenced(error_logs)}`,
    `Find the cause and fix it, try the fix, then ${handIn}. Do not weaken, skip or delete a test to get it ` +
      `to pass. If it cannot pass for a reason beyond your reach, ${giveUp}. Your files are as you left them; ` +
      'background processes were stopped.',
    citable,
    !isVerdict && error_logs && fenced(error_logs),
  ]
    .filter(Boolean)
    .join('\n\n');
}

const REMEDIES: Partial<Record<Concern['kind'], string>> = {
  secret: 'Take the value out, and have the code read it from the environment or from a file that git ignores.',
  large_file: 'Delete it, or add it to .gitignore.',
  generated_files: 'Add it to .gitignore, or delete it.',
};

/** For what fails no check, and should still be mended before a person sees it. */
export function questionText(harms: Concern[], caveats: Caveat[], checks: CheckResult[]): string {
  const cleanRuns = checks.flatMap(({ command, excerpt }) => (excerpt === undefined ? [] : `$ ${command}\n${excerpt}`));
  return [
    'The task is not complete yet: Muster looked at your work as it would be committed.',
    harms.map((harm) => `- ${concernText(harm).replace(/^It/, 'You')} ${REMEDIES[harm.kind]}`).join('\n'),
    ...caveats.map(
      (caveat) =>
        `${caveatText(caveat)} Whoever clones your commit gets none of that, so the work cannot land as it is. Make the checks pass from what git tracks and what the set-up makes.`,
    ),
    `Mend that and call \`finish\` again, ${WHOLE_SUMMARY}. If it is meant to be so, leave it, and say why there; a person will be told.`,
    caveats.length > 0 && `On the clean copy:\n${fenced(cleanRuns.join('\n\n'))}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
