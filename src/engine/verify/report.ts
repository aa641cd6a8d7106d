// The words of a receipt, and of the feedback that a model gets from it.

import { obstaclesText } from '../../contract/confinement.ts';
import { listed } from '../../contract/input.ts';
import {
  type Caveat,
  type CheckResult,
  type Concern,
  caveatText,
  concernText,
  criterionText,
  type Verdict,
  type Verification,
} from '../../contract/receipt.ts';
import { lines, sentences, type Text, type Unrendered } from '../../contract/text.ts';
import { fenced, sections } from '../../platform/models/prompt-text.ts';
import type { Findings } from '../runs/run.ts';
import type { Gate } from '../runs/spec.ts';
import { say } from './phrases.ts';
import { isProven } from './proof.ts';

function ending({ timed_out, exit_code, duration_ms }: CheckResult): Text {
  if (timed_out) return say.timedOut({ seconds: Math.round(duration_ms / 100) / 10 });
  return exit_code === null ? say.killed : say.exited({ code: exit_code });
}

function history({ failed_on_start, new_failures = [] }: CheckResult, start: Text): Text {
  if (failed_on_start === null) return '';
  if (!failed_on_start) return say.brokeIt({ start });
  return say.failedBefore({
    start,
    news: new_failures.length > 0 ? say.newFailures({ names: listed(new_failures) }) : '',
  });
}

function logOf({ command, output, excerpt = output }: CheckResult): string {
  const pointer = /^\[Only the end is shown\. (All of it is in .*)\]/.exec(output)?.[1];
  return `$ ${command}\n${excerpt || '(no output)'}${pointer ? `\n[${pointer}]` : ''}`;
}

export const failedChecksText = (failed: CheckResult[], start: Text = say.startCommit) => ({
  reasons: failed.map((check) =>
    check.hidden
      ? say.hiddenCheckFailed
      : sentences(
          obstaclesText(check.obstacles),
          say.checkFailed({ command: check.command, ending: ending(check), history: history(check, start) }),
        ),
  ),
  logs: failed.filter(({ hidden }) => !hidden).map(logOf),
});

const WHOLE_SUMMARY = 'with a summary of the whole task, since it replaces the last one';
const NO_CREDENTIALS = say.noCredentials;

function whyUnproven(checks: CheckResult[], hasChanges = true): Text {
  if (!hasChanges) return sentences(say.changedNothing, say.proofIsDemanded);
  const commands = checks.map(({ command }) => `\`${command}\``);
  const fact = checks.every(({ proves }) => proves) ? say.passesWithoutWork({ commands }) : say.cannotTryWithoutWork;
  return sentences(fact, say.proofIsDemanded);
}

export const needsOwnFiles = ({ kind }: Caveat) => kind === 'uncommitted_files';

export function judge(
  { unresolved, submoduleEdits = [], brokenSetup, checks, credentials, concerns, caveats = [], has_changes }: Findings,
  verdicts: Verdict[],
  { isVerified, mustProve }: Gate,
): Pick<Unrendered<Verification>, 'passed' | 'reason' | 'error_logs'> {
  if (unresolved.length > 0)
    return { passed: false, reason: say.conflictMarkers({ files: unresolved }), error_logs: '' };
  if (submoduleEdits.length > 0) {
    const reason = say.submoduleEdits({ files: listed(submoduleEdits) });
    return { passed: false, reason, error_logs: '' };
  }
  if (brokenSetup) {
    const reason = say.setupFailsClean({ cause: brokenSetup.message });
    return { passed: false, reason, error_logs: brokenSetup.output };
  }
  const failed = failedChecksText(checks.filter(({ passed }) => !passed));
  const refusals = verdicts.filter(({ passed }) => !passed);
  const reasons = [
    ...failed.reasons,
    ...(mustProve && failed.reasons.length === 0 && !isProven(checks) ? [whyUnproven(checks, has_changes)] : []),
    ...(isVerified && credentials.length === 0 ? [NO_CREDENTIALS] : []),
    ...credentials.flatMap(({ subject, mismatch }) => (mismatch ? say.falseCredential({ subject, mismatch }) : [])),
    ...refusals.map(({ criterion, reason }) => say.verifierRefused({ criterion: criterionText(criterion), reason })),
  ];
  const count = checks.length + verdicts.length;
  const success = count === 1 ? say.checkPassed : say.allPassed({ count });
  return {
    passed: reasons.length === 0,
    reason:
      lines(...reasons) ||
      sentences(
        has_changes === false && say.changedNothing,
        ...caveats.filter(needsOwnFiles).map(caveatText),
        success,
        ...concerns.slice(0, 3).map(concernText),
      ),
    error_logs: sections(...failed.logs, ...refusals.map(({ error_logs }) => error_logs)),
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
  verification: Unrendered<Verification>,
  { maxRounds }: Gate,
  { unmet, handIn, giveUp }: FeedbackWords,
  citable: string | false,
): string {
  const { reason, error_logs, round, verdicts } = verification;
  // A verifier is asked only once all else has passed.
  const isVerdict = verdicts.length > 0;
  const failed = verification.checks.filter(({ passed }) => !passed);
  const isOnlyHidden = failed.length > 0 && failed.every(({ hidden }) => hidden);

  return sections(
    `${unmet}: Muster checked your work and it did not pass (round ${round} of ${maxRounds}).`,
    reason,
    isVerdict && error_logs && `What the verifier saw, as evidence of the fault:\n${fenced(error_logs)}`,
    `${isOnlyHidden ? 'You cannot run that check. Read the task again, find what your work still lacks or gets wrong, mend it' : 'Find the cause and fix it, try the fix'}, then ${handIn}. Do not weaken, skip or delete a test to get it ` +
      `to pass. If it cannot pass for a reason beyond your reach, ${giveUp}. Your files are as you left them; ` +
      'background processes were stopped.',
    citable,
    !isVerdict && error_logs && fenced(error_logs),
  );
}

const REMEDIES: Partial<Record<Unrendered<Concern>['kind'], string>> = {
  secret: 'Take the value out, and have the code read it from the environment or from a file that git ignores.',
  large_file: 'Delete it, or add it to .gitignore.',
  generated_files: 'Add it to .gitignore, or delete it.',
};

/** For what fails no check, and should still be mended before a person sees it. */
export function questionText(harms: Unrendered<Concern>[], caveats: Caveat[], checks: CheckResult[]): string {
  const cleanRuns = checks.flatMap(({ command, excerpt }) => (excerpt === undefined ? [] : `$ ${command}\n${excerpt}`));
  return sections(
    'The task is not complete yet: Muster looked at your work as it would be committed.',
    harms.map((harm) => `- ${String(concernText(harm)).replace(/^It/, 'You')} ${REMEDIES[harm.kind]}`).join('\n'),
    ...caveats.map(
      (caveat) =>
        `${caveatText(caveat)} Whoever clones your commit gets none of that, so the work cannot land as it is. Make the checks pass from what git tracks and what the set-up makes.`,
    ),
    `Mend that and call \`finish\` again, ${WHOLE_SUMMARY}. If it is meant to be so, leave it, and say why there; a person will be told.`,
    caveats.length > 0 && `On the clean copy:\n${fenced(cleanRuns.join('\n\n'))}`,
  );
}
