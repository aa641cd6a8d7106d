import { type CheckResult, caveatText, concernText, resolvedText, type Verdict } from '../../../contract/receipt.ts';
import type { Task } from '../../../contract/task.ts';
import type { Unrendered } from '../../../contract/text.ts';
import { fenced } from '../../../platform/models/prompt-text.ts';

// A receipt as Markdown. What a model or a command wrote is fenced, so that it mentions nobody and closes no issue.

/** Far enough under GitHub's limit, and a command line's, for text in any script. */
const MOST_CHARACTERS = 30_000;

function checkSection({ command, passed, flaky, exit_code, output }: CheckResult): string {
  const transcript = [`$ ${command}`, output.slice(-1500)].filter(Boolean).join('\n');
  return `${passed ? '✓' : '✗'} Exit code ${exit_code ?? 'none'}${flaky ? ', after a run that failed (flaky)' : ''}\n\n${fenced(transcript)}`;
}

function verdictSection({ criterion, passed, reason, model, evidence }: Verdict): string {
  const account = [
    criterion,
    '',
    reason,
    '',
    `Judged by ${model}${evidence.length > 0 ? ', which looked at:' : ' from the diff.'}`,
    ...evidence,
  ];
  return `${passed ? '✓ The verifier agreed' : '✗ The verifier did not agree'}\n\n${fenced(account.join('\n').slice(0, 4000))}`;
}

/** `after` are the pull requests whose work this one holds. */
export function pullRequestText(
  { concerns, verification, commit, result, spent, conflicts }: Unrendered<Task>,
  after: number[],
): string {
  const cost = spent.cost_usd === null ? 'cost unknown' : `$${spent.cost_usd.toFixed(4)}`;
  const credentials =
    verification?.credentials.map(({ subject, claimed, mismatch }) =>
      `${mismatch ? '✗' : '✓'} ${subject} ${claimed}`.trim(),
    ) ?? [];
  const sections = [
    !!verification?.caveats?.length && fenced(verification.caveats.map(caveatText).join('\n')),
    concerns.length > 0 && `**Review this first.**\n\n${fenced(concerns.slice(0, 30).map(concernText).join('\n'))}`,
    verification?.accepted && '**Its checks failed, and a person accepted it.**',
    conflicts.length > 0 && fenced(String(resolvedText(conflicts))),
    after.length > 0 && `Builds on ${after.map((number) => `#${number}`).join(', ')}. Merge that first.`,
    result && `## Summary\n\n${fenced(result.slice(0, 8000))}`,
    '## Receipt',
    [
      `- Commit: ${commit}`,
      verification
        ? `- Checked by Muster ${verification.sandbox ? 'in a sandbox' : 'without a sandbox'}`
        : '- Unchecked: the task has no checks',
      `- Cost: ${spent.tokens} tokens, ${cost}`,
    ].join('\n'),
    ...(verification?.checks.map(checkSection) ?? []),
    ...(verification?.verdicts.map(verdictSection) ?? []),
    credentials.length > 0 &&
      `Credentials, matched against Muster's own records\n\n${fenced(credentials.join('\n').slice(0, 4000))}`,
  ].filter((section): section is string => !!section);

  let room = MOST_CHARACTERS;
  const kept = sections.filter((section) => {
    room -= section.length + 2;
    return room > 0;
  });
  if (kept.length < sections.length) kept.push('The rest of the receipt is on the task.');
  return kept.join('\n\n').replaceAll('\0', '').toWellFormed();
}
