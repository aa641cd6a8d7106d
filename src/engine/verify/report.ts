// The words of a receipt, and of the feedback that a model gets from it.

import type { CheckResult, Verdict, Verification } from '../../contract/receipt.ts';
import { concernText } from '../../contract/receipt.ts';
import { fenced } from '../loop/prompt.ts';
import type { Gate, Job, Round } from '../runs/run.ts';

function ending({ timed_out, exit_code, duration_ms }: CheckResult): string {
  if (timed_out) return `timed out after ${Math.round(duration_ms / 100) / 10} s`;
  return exit_code === null ? 'was killed' : `failed with exit code ${exit_code}`;
}

function history({ failed_on_start }: CheckResult, start: string): string {
  if (failed_on_start === null) return '';
  return failed_on_start ? ` It also failed on ${start}.` : ` It passed on ${start}, so this work broke it.`;
}

export const failedChecksText = (failed: CheckResult[], start = 'the start commit') => ({
  reasons: failed.map((check) => `The check \`${check.command}\` ${ending(check)}.${history(check, start)}`),
  logs: failed.map(({ command, output }) => `$ ${command}\n${output || '(no output)'}`),
});

const NO_CREDENTIALS = 'No verifiable credentials were given. Saying that the work is done proves nothing.';

type Findings = NonNullable<Round['findings']>;

export function judge(
  { unresolved, checks, credentials, concerns }: Findings,
  verdicts: Verdict[],
  { isVerified }: Gate,
): Pick<Verification, 'passed' | 'reason' | 'error_logs'> {
  if (unresolved.length > 0)
    return { passed: false, reason: `Conflict markers remain in ${unresolved.join(', ')}.`, error_logs: '' };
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
    reason: reasons.join('\n') || [success, ...concerns.slice(0, 3).map(concernText)].join(' '),
    error_logs: [...failed.logs, ...refusals.map(({ error_logs }) => error_logs)].filter(Boolean).join('\n\n'),
  };
}

/** `citable` says what the journal holds, when the credentials were at fault. */
export function feedback({ reason, error_logs, round }: Verification, job: Job, citable: string | false): string {
  const isChat = job.work.kind === 'chat';
  const [handIn, giveUp] = [
    isChat ? 'answer' : 'call `finish`',
    job.work.kind === 'agent' ? 'call `block` and say why' : 'say so',
  ];
  return [
    `The ${isChat ? 'goal is not met' : 'task is not complete'}: Muster checked your work and it did not pass (round ${round} of ${job.gate?.maxRounds}).`,
    reason,
    error_logs && fenced(error_logs),
    citable,
    `Find the cause and fix it, run the check yourself, then ${handIn} again. Do not weaken, skip or delete a test to get it ` +
      `to pass. If it cannot pass for a reason beyond your reach, ${giveUp}. Your files are as you left them; ` +
      'background processes were stopped.',
  ]
    .filter(Boolean)
    .join('\n\n');
}
