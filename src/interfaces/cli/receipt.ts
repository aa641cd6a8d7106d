import { gradeOfTask } from '../../contract/card.ts';
import { obstaclesText } from '../../contract/confinement.ts';
import type { RaceSummary } from '../../contract/race.ts';
import {
  type CheckResult,
  caveatText,
  checkText,
  commandsOf,
  criterionText,
  editedByHandText,
  gradeText,
  resolvedText,
  type Verdict,
} from '../../contract/receipt.ts';
import type { Task } from '../../contract/task.ts';
import { indent, oneLine, spentText } from './format.ts';
import { colon, inBrackets, shown, t } from './language.ts';
import { gatheredText, pullRequestGlance, pullRequestText } from './pull-request-text.ts';
import { word } from './words.ts';

// What Muster demanded of a task's work, and what it found.

const SHOWN_OUTPUT_LINES = { passed: 5, failed: 20 };

export const tail = (output: unknown, lines = SHOWN_OUTPUT_LINES.failed) =>
  typeof output === 'string' ? output.split('\n').slice(-lines).join('\n') : '';

const entry = (passed: boolean, head: string, ...details: string[]) =>
  [`${passed ? '✓' : '✗'} ${head}`, ...details.filter(Boolean).map((detail) => indent(detail, 4))].join('\n');

const SHOWN_TESTS = 10;

function testsText({ tests }: CheckResult): string {
  if (!tests?.turned_green_count) return '';
  const { ran, turned_green: names, turned_green_count: count } = tests;
  const rest = count > SHOWN_TESTS ? ['…'] : [];
  const list = indent([...names.slice(0, SHOWN_TESTS).map(oneLine), ...rest].join('\n'), 2);
  return t(`${count} of ${ran} tests turned green:\n${list}`, `${ran} 个测试中有 ${count} 个由失败转为通过：\n${list}`);
}

function checkEntry(result: CheckResult): string {
  const {
    passed,
    command,
    exit_code,
    timed_out,
    output,
    excerpt,
    failed_on_start,
    flaky,
    proves,
    new_failures = [],
    obstacles,
  } = { ...result, ...result.withheld };
  const ending = [
    result.hidden && t('hidden from agents', '对智能体隐藏'),
    timed_out ? t('timed out', '超时') : t(`exit code ${exit_code ?? 'none'}`, `退出码 ${exit_code ?? '无'}`),
    failed_on_start && t('it failed before this work too', '在这次工作之前也未通过'),
    proves === 'change' && t('it fails without this work', '没有这份成果时它会失败'),
    proves === 'no_regression' && t('it passes without this work too', '没有这份成果它也能通过'),
    result.reused && t('not run again: it had passed on the same files', '未重跑：已在相同的文件上通过'),
    flaky && t('flaky: it failed, and passed when it was run again', '不稳定：先是失败，重跑时通过'),
  ];
  return entry(
    passed,
    command + inBrackets(ending.filter(Boolean).join(t('; ', '；'))),
    shown(obstaclesText(obstacles)),
    new_failures.length > 0
      ? t(
          `These failures are new:\n${indent(new_failures.map(oneLine).join('\n'), 2)}`,
          `这些失败是新出现的：\n${indent(new_failures.map(oneLine).join('\n'), 2)}`,
        )
      : '',
    testsText(result) || (passed ? tail(output, SHOWN_OUTPUT_LINES.passed) : excerpt || tail(output)),
  );
}

function verdictEntry({ passed, criterion, reason, error_logs, agent, model, evidence }: Verdict): string {
  const judge = t(
    `Judged by ${agent} (${model})${evidence.length > 0 ? ', which looked at:' : ' from the diff.'}`,
    `由 ${agent}（${model}）${evidence.length > 0 ? '评判，它查看了：' : '根据差异评判。'}`,
  );
  return entry(
    passed,
    shown(criterionText(criterion)),
    reason,
    tail(error_logs),
    judge,
    ...evidence.map((call) => `  ${oneLine(call)}`),
  );
}

function gradeLine(task: Task): string {
  const { name, meaning } = gradeText(gradeOfTask(task));
  const isOpen = task.verification?.proving;
  return (
    shown(name) +
    colon() +
    (isOpen
      ? t(
          'Muster has yet to find out whether they fail without this work.',
          'Muster 还没有查明缺少这份成果时检查是否会失败。',
        )
      : shown(meaning))
  );
}

export function receiptText(task: Task, where: string): string {
  const { number, checks, verification, pending_checks, status, commit, spent } = task;
  const unchanged = task.has_changes === false ? `${gradeLine(task)}\n` : '';
  const notReached = (judged: string[]) =>
    [...new Set([...checks.map(checkText), ...pending_checks])].flatMap((text) =>
      judged.includes(text)
        ? []
        : `○ ${commandsOf(checks).find(({ shell }) => shell === text)?.concealed?.script ?? shown(criterionText(text))}${pending_checks.includes(text) ? t(' (not run)', '（未运行）') : ''}`,
    );
  const pending =
    pending_checks.length > 0 &&
    t(
      `Not checked yet: a check was added after it completed. That runs before it lands, or now with: muster task recheck ${number}${where}`,
      `尚未检查：完成之后又添加了检查。合入前会运行，也可以现在运行：muster task recheck ${number}${where}`,
    );
  if (!verification)
    return status === 'completed' && !pending
      ? unchanged +
          t(
            `Unchecked: it has no checks of its own. Its commit is ${commit?.slice(0, 12)}.`,
            `未经检查：它没有自己的检查。它的提交是 ${commit?.slice(0, 12)}。`,
          )
      : [pending, ...notReached([])].filter(Boolean).join('\n');
  const { checks: results, verdicts, credentials, sandbox, accepted, caveats = [] } = verification;
  return [
    verification.passed && gradeLine(task),
    ...caveats.map((caveat) => `! ${shown(caveatText(caveat))}`),
    pending,
    accepted && t('Its checks failed, and a person accepted it.', '它的检查未通过，由人工接受。'),
    // With no entry that failed, only the reason says why it did not pass.
    (verification.passed
      ? results.length + verdicts.length === 0
      : [...results, ...verdicts].every(({ passed }) => passed)) &&
      !pending &&
      verification.reason,
    ...results.map(checkEntry),
    ...credentials.map(({ type, subject, claimed, mismatch }) =>
      entry(
        !mismatch,
        `${mismatch ? t('False credential', '证据不实') : t('Credential matches the record', '证据与记录一致')}: ${subject}${claimed && ` (${type === 'command' ? t('exit code', '退出码') : 'SHA-256'} ${claimed})`}`,
        mismatch ?? '',
      ),
    ),
    ...verdicts.map(verdictEntry),
    ...notReached([...results.map(({ command }) => command), ...verdicts.map(({ criterion }) => criterion)]),
    t(
      `Run by Muster on ${verification.commit.slice(0, 12)}, ${sandbox ? 'in a sandbox' : 'without a sandbox'}. Cost: ${spentText(spent) || 'no model was called'}.`,
      `由 Muster 在 ${verification.commit.slice(0, 12)} 上运行，${sandbox ? '在沙箱中' : '未使用沙箱'}。花费：${spentText(spent) || '未调用模型'}。`,
    ),
  ]
    .filter(Boolean)
    .join('\n');
}

function checkedText({ is_goal, verification, pending_checks }: Task): string {
  if (verification?.accepted) return t('accepted, checks failed', '已接受，检查未通过');
  if (pending_checks.length > 0) return t('not checked yet', '尚未检查');
  if (is_goal) return t('goal met', '目标已达成');
  if (!verification) return t('unchecked', '未经检查');
  if (verification.caveats?.some(({ kind }) => kind === 'uncommitted_files'))
    return t('checks pass only in its own folder', '检查只在它自己的文件夹中通过');
  const grade = verification.proven ? t('proven', '已证实') : t('checks passed', '检查已通过');
  return grade + (verification.checks.some(({ flaky }) => flaky) ? inBrackets(t('flaky', '不稳定')) : '');
}

export const undoneText = (how: 'removed' | 'reverted', target: string) =>
  how === 'reverted'
    ? t(`reverted on ${oneLine(target)}`, `已在 ${oneLine(target)} 上撤销`)
    : t(`removed from ${oneLine(target)}`, `已从 ${oneLine(target)} 移除`);

/** How a completed task stands, in a few words. */
export function completedText(task: Task): string {
  const { landing, concerns, outdated } = task;
  const stillFailing = landing.result?.checks.find(({ passed }) => !passed);
  const place = {
    none: landing.gathered_by ? gatheredText(landing.gathered_by.number) : '',
    possible: landing.approved_commit
      ? t('changed since you approved it', '在你批准之后又有改动')
      : concerns.length > 0
        ? t('needs review', '需要审阅')
        : '',
    after_parents: t('lands after its parents', '在前置任务之后合入'),
    under_way: '',
    proposed: landing.pull_request && pullRequestGlance(landing.pull_request),
    landed: stillFailing
      ? t(
          `landed (\`${oneLine(stillFailing.command)}\` fails, as it did before)`,
          `已合入（\`${oneLine(stillFailing.command)}\` 和之前一样未通过）`,
        )
      : t('landed', '已合入'),
  }[landing.state];
  const undone = landing.undone && undoneText(landing.undone, landing.target);
  const unchanged = task.has_changes === false && t('no changes', '没有改动');
  return [unchanged, checkedText(task), undone, place, outdated.length > 0 && t('outdated', '已过时')]
    .filter(Boolean)
    .join(t(', ', '，'));
}

export function landingText(task: Task, withNames = false, where = ''): string {
  const { landing, number, outdated, conflicts, status, verification } = task;
  const { state, target, result, revert, gathered_by, undone, approved_commit } = landing;
  const own = result?.own_commit?.slice(0, 12);
  const moved = result ?? revert;
  const checked = moved?.commit?.slice(0, 12);
  return [
    status === 'completed' && conflicts.length > 0 && shown(resolvedText(conflicts)),
    verification?.edited_by_hand &&
      shown(editedByHandText(verification.edited_by_hand, withNames ? verification.edited_by : [])),
    outdated.length > 0 &&
      t(
        `A parent has changed since this was built. To bring it up to date: muster task update ${number}${where}`,
        `它完成之后，前置任务又有改动。更新到最新：muster task update ${number}${where}`,
      ),
    undone &&
      t(
        `It had landed, and was ${undoneText(undone, target)} since.`,
        `它曾经合入，后来${undoneText(undone, target)}。`,
      ),
    approved_commit &&
      t(
        `It has changed since you approved ${approved_commit.slice(0, 12)}. To see how: muster task diff ${number} --since-approved${where}`,
        `在你批准 ${approved_commit.slice(0, 12)} 之后它又有改动。查看改动：muster task diff ${number} --since-approved${where}`,
      ),
    state === 'possible' &&
      t(
        `Not landed. To land it on ${target}: muster land ${number}${where}`,
        `尚未合入。合入 ${target}：muster land ${number}${where}`,
      ),
    state === 'after_parents' && t('It lands once its parents have.', '前置任务合入后，它就会合入。'),
    gathered_by &&
      !result &&
      t(
        `It lands with the pull request of #${gathered_by.number}: muster pr show ${gathered_by.number}${where}`,
        `它随 #${gathered_by.number} 的拉取请求一起合入：muster pr show ${gathered_by.number}${where}`,
      ),
    pullRequestText(task, where),
    result &&
      t(
        `Landed on ${result.target}${own ? ` as ${own}` : ''}.`,
        `已合入 ${result.target}${own ? `，提交 ${own}` : ''}。`,
      ),
    revert?.commit &&
      t(`The revert moved ${revert.target} to ${checked}.`, `撤销后 ${revert.target} 位于 ${checked}。`),
    ...(moved?.checks.length
      ? [
          revert
            ? t('Without its work:', '撤销之后：')
            : own === checked
              ? t('On the merged tree:', '在合并结果上：')
              : t(`On the merged tree of its train, ${checked}:`, `在整批的合并结果 ${checked} 上：`),
          ...moved.checks.map((check) => checkEntry({ ...check, output: '', excerpt: '' })),
        ]
      : []),
  ]
    .filter(Boolean)
    .join('\n');
}

export function pickedText({ candidates, winner }: RaceSummary): string {
  const name = candidates.find(({ id }) => id === winner?.id)?.name;
  return winner ? oneLine(t(`Picked ${name}. ${winner.reason}`, `已选定 ${name}。${winner.reason}`)) : '';
}

export const raceText = (number: number, race: RaceSummary, where: string) =>
  [
    ...race.candidates.map((each) => `#${each.number} ${oneLine(each.name)}${colon()}${word(each.outcome)}`),
    pickedText(race),
    t(`To compare them: muster task race ${number}${where}`, `比较它们：muster task race ${number}${where}`),
  ]
    .filter(Boolean)
    .join('\n');
