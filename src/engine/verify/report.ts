// The words of a receipt, and of the feedback that a model gets from it.
import type { CheckResult, Verification } from '../../contract/task.ts';
import { fenced } from '../loop/prompt.ts';

function ending({ timed_out, exit_code, duration_ms }: CheckResult): string {
  if (timed_out) return `timed out after ${Math.round(duration_ms / 100) / 10} s`;
  return exit_code === null ? 'was killed' : `failed with exit code ${exit_code}`;
}

function history({ failed_on_start }: CheckResult): string {
  if (failed_on_start === null) return '';
  return failed_on_start
    ? ' It also failed on the start commit.'
    : ' It passed on the start commit, so this work broke it.';
}

export function judge(
  checks: CheckResult[],
  unresolved: string[],
): Pick<Verification, 'passed' | 'reason' | 'error_logs'> {
  if (unresolved.length > 0)
    return { passed: false, reason: `Conflict markers remain in ${unresolved.join(', ')}.`, error_logs: '' };
  const failed = checks.filter(({ passed }) => !passed);
  if (failed.length === 0) {
    return {
      passed: true,
      reason: checks.length === 1 ? 'The check passed.' : `All ${checks.length} checks passed.`,
      error_logs: '',
    };
  }
  return {
    passed: false,
    reason: failed.map((check) => `The check \`${check.command}\` ${ending(check)}.${history(check)}`).join('\n'),
    error_logs: failed.map(({ command, output }) => `$ ${command}\n${output || '(no output)'}`).join('\n\n'),
  };
}

export function feedback({ reason, error_logs, round }: Verification, maxRounds: number): string {
  return [
    `The task is not complete: Muster checked your work and it did not pass (round ${round} of ${maxRounds}).`,
    reason,
    error_logs && fenced(error_logs),
    'Find the cause and fix it, run the check yourself, then call `finish` again. Do not weaken, skip or delete a test to get it ' +
      'to pass. If it cannot pass for a reason beyond this task, call `block` and say why. Your files are as you left them; ' +
      'background processes were stopped.',
  ]
    .filter(Boolean)
    .join('\n\n');
}
