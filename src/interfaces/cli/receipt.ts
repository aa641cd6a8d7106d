import type { CheckResult, Verdict } from '../../contract/receipt.ts';
import { checkText, resolvedText } from '../../contract/receipt.ts';
import type { Task } from '../../contract/task.ts';
import { indent, oneLine, spentText } from './format.ts';

// What Muster demanded of a task's work, and what it found.

const SHOWN_OUTPUT_LINES = { passed: 5, failed: 20 };

export const tail = (output: unknown, lines = SHOWN_OUTPUT_LINES.failed) =>
  typeof output === 'string' ? output.split('\n').slice(-lines).join('\n') : '';

const entry = (passed: boolean, head: string, ...details: string[]) =>
  [`${passed ? '✓' : '✗'} ${head}`, ...details.filter(Boolean).map((detail) => indent(detail, 4))].join('\n');

function checkEntry({ passed, command, exit_code, timed_out, output, failed_on_start }: CheckResult): string {
  const ending = [
    timed_out ? 'timed out' : `exit code ${exit_code ?? 'none'}`,
    failed_on_start && 'it failed before this work too',
  ];
  return entry(
    passed,
    `${command} (${ending.filter(Boolean).join('; ')})`,
    tail(output, SHOWN_OUTPUT_LINES[passed ? 'passed' : 'failed']),
  );
}

function verdictEntry({ passed, criterion, reason, error_logs, agent, model, evidence }: Verdict): string {
  const judge = `Judged by ${agent} (${model})${evidence.length > 0 ? ', which looked at:' : ' from the diff.'}`;
  return entry(passed, criterion, reason, tail(error_logs), judge, ...evidence.map((call) => `  ${oneLine(call)}`));
}

export function receiptText({ checks, verification, status, commit, spent }: Task): string {
  const notReached = (judged: string[]) =>
    checks.map(checkText).flatMap((text) => (judged.includes(text) ? [] : `○ ${text}`));
  if (!verification)
    return status === 'completed'
      ? `Unchecked: it has no checks of its own. Its commit is ${commit?.slice(0, 12)}.`
      : notReached([]).join('\n');
  const { checks: results, verdicts, credentials, sandbox, accepted } = verification;
  return [
    accepted && 'Its checks failed, and a person accepted it.',
    results.length === 0 && verdicts.length === 0 && verification.reason,
    ...results.map(checkEntry),
    ...credentials.map(({ type, subject, claimed, mismatch }) =>
      entry(
        !mismatch,
        `${mismatch ? 'False credential' : 'Credential matches the record'}: ${subject}${claimed && ` (${type === 'command' ? 'exit code' : 'SHA-256'} ${claimed})`}`,
        mismatch ?? '',
      ),
    ),
    ...verdicts.map(verdictEntry),
    ...notReached([...results.map(({ command }) => command), ...verdicts.map(({ criterion }) => criterion)]),
    `Run by Muster on ${verification.commit.slice(0, 12)}, ${sandbox ? 'in a sandbox' : 'without a sandbox'}. Cost: ${spentText(spent) || 'no model was called'}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** How a completed task stands, in a few words. */
export function completedText({ is_goal, verification, landing, concerns, outdated }: Task): string {
  const checked = verification?.accepted
    ? 'accepted, checks failed'
    : is_goal
      ? 'goal met'
      : verification
        ? 'checks passed'
        : 'unchecked';
  const place = {
    none: '',
    possible: concerns.length > 0 ? 'needs review' : '',
    after_parents: 'lands after its parents',
    under_way: '',
    proposed: `pull request #${landing.pull_request?.number}`,
    landed: 'landed',
  }[landing.state];
  return [checked, place, outdated.length > 0 && 'outdated'].filter(Boolean).join(', ');
}

export function landingText({ landing, number, outdated, conflicts, status }: Task): string {
  const { state, target, result, pull_request } = landing;
  return [
    status === 'completed' && conflicts.length > 0 && resolvedText(conflicts),
    outdated.length > 0 &&
      `A parent has changed since this was built. To bring it up to date: muster task update ${number}`,
    state === 'possible' && `Not landed. To land it on ${target}: muster land ${number}`,
    state === 'after_parents' && 'It lands once its parents have.',
    pull_request &&
      `Pull request #${pull_request.number} into ${pull_request.base} is ${pull_request.state}: ${pull_request.url}`,
    result && `Landed on ${target}${result.commit ? ` as ${result.commit.slice(0, 12)}` : ''}.`,
    ...(result?.checks.length
      ? ['On the merged tree:', ...result.checks.map((check) => checkEntry({ ...check, output: '' }))]
      : []),
  ]
    .filter(Boolean)
    .join('\n');
}
