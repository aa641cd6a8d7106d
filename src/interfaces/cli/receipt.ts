import type { CheckResult, Verdict } from '../../contract/receipt.ts';
import { caveatText, checkText, resolvedText } from '../../contract/receipt.ts';
import type { Task } from '../../contract/task.ts';
import { indent, oneLine, spentText } from './format.ts';

// What Muster demanded of a task's work, and what it found.

const SHOWN_OUTPUT_LINES = { passed: 5, failed: 20 };

export const tail = (output: unknown, lines = SHOWN_OUTPUT_LINES.failed) =>
  typeof output === 'string' ? output.split('\n').slice(-lines).join('\n') : '';

const entry = (passed: boolean, head: string, ...details: string[]) =>
  [`${passed ? '✓' : '✗'} ${head}`, ...details.filter(Boolean).map((detail) => indent(detail, 4))].join('\n');

function checkEntry(result: CheckResult): string {
  const { passed, command, exit_code, timed_out, output, excerpt, failed_on_start, flaky, new_failures = [] } = result;
  const ending = [
    timed_out ? 'timed out' : `exit code ${exit_code ?? 'none'}`,
    failed_on_start && 'it failed before this work too',
    flaky && 'flaky: it failed, and passed when it was run again',
  ];
  return entry(
    passed,
    `${command} (${ending.filter(Boolean).join('; ')})`,
    new_failures.length > 0 ? `These failures are new:\n${indent(new_failures.map(oneLine).join('\n'), 2)}` : '',
    passed ? tail(output, SHOWN_OUTPUT_LINES.passed) : excerpt || tail(output),
  );
}

function verdictEntry({ passed, criterion, reason, error_logs, agent, model, evidence }: Verdict): string {
  const judge = `Judged by ${agent} (${model})${evidence.length > 0 ? ', which looked at:' : ' from the diff.'}`;
  return entry(passed, criterion, reason, tail(error_logs), judge, ...evidence.map((call) => `  ${oneLine(call)}`));
}

export function receiptText({ number, checks, verification, pending_checks, status, commit, spent }: Task): string {
  const notReached = (judged: string[]) =>
    [...new Set([...checks.map(checkText), ...pending_checks])].flatMap((text) =>
      judged.includes(text) ? [] : `○ ${text}${pending_checks.includes(text) ? ' (not run)' : ''}`,
    );
  const pending =
    pending_checks.length > 0 &&
    `Not checked yet: a check was added after it completed. That runs before it lands, or now with: muster task recheck ${number}`;
  if (!verification)
    return status === 'completed' && !pending
      ? `Unchecked: it has no checks of its own. Its commit is ${commit?.slice(0, 12)}.`
      : [pending, ...notReached([])].filter(Boolean).join('\n');
  const { checks: results, verdicts, credentials, sandbox, accepted, caveats = [] } = verification;
  return [
    ...caveats.map((caveat) => `! ${caveatText(caveat)}`),
    pending,
    accepted && 'Its checks failed, and a person accepted it.',
    results.length === 0 && verdicts.length === 0 && !pending && verification.reason,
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

function checkedText({ is_goal, verification, pending_checks }: Task): string {
  if (verification?.accepted) return 'accepted, checks failed';
  if (pending_checks.length > 0) return 'not checked yet';
  if (is_goal) return 'goal met';
  if (!verification) return 'unchecked';
  if (verification.caveats?.some(({ kind }) => kind === 'uncommitted_files'))
    return 'checks pass only in its own folder';
  return verification.checks.some(({ flaky }) => flaky) ? 'checks passed (flaky)' : 'checks passed';
}

export const undoneText = (how: 'removed' | 'reverted', target: string) =>
  `${how === 'reverted' ? 'reverted on' : 'removed from'} ${oneLine(target)}`;

/** How a completed task stands, in a few words. */
export function completedText(task: Task): string {
  const { landing, concerns, outdated } = task;
  const stillFailing = landing.result?.checks.find(({ passed }) => !passed);
  const place = {
    none: '',
    possible: landing.approved_commit ? 'changed since you approved it' : concerns.length > 0 ? 'needs review' : '',
    after_parents: 'lands after its parents',
    under_way: '',
    proposed: `pull request #${landing.pull_request?.number}`,
    landed: stillFailing ? `landed (\`${oneLine(stillFailing.command)}\` fails, as it did before)` : 'landed',
  }[landing.state];
  const undone = landing.undone && undoneText(landing.undone, landing.target);
  return [checkedText(task), undone, place, outdated.length > 0 && 'outdated'].filter(Boolean).join(', ');
}

export function landingText({ landing, number, outdated, conflicts, status }: Task): string {
  const { state, target, result, pull_request, undone, approved_commit } = landing;
  return [
    status === 'completed' && conflicts.length > 0 && resolvedText(conflicts),
    outdated.length > 0 &&
      `A parent has changed since this was built. To bring it up to date: muster task update ${number}`,
    undone && `It had landed, and was ${undoneText(undone, target)} since.`,
    approved_commit &&
      `It has changed since you approved ${approved_commit.slice(0, 12)}. To see how: muster task diff ${number} --since-approved`,
    state === 'possible' && `Not landed. To land it on ${target}: muster land ${number}`,
    state === 'after_parents' && 'It lands once its parents have.',
    pull_request &&
      `Pull request #${pull_request.number} into ${pull_request.base} is ${pull_request.state}: ${pull_request.url}`,
    result && `Landed on ${result.target}${result.commit ? ` as ${result.commit.slice(0, 12)}` : ''}.`,
    ...(result?.checks.length
      ? ['On the merged tree:', ...result.checks.map((check) => checkEntry({ ...check, output: '', excerpt: '' }))]
      : []),
  ]
    .filter(Boolean)
    .join('\n');
}
