// `muster eval`: starts or resumes an eval, follows it, and prints each candidate's figures.

import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { amountText, Dollars } from '../../contract/budget.ts';
import { MusterError } from '../../contract/errors.ts';
import type { Eval, Replay } from '../../contract/eval.ts';
import { fields, ModelName, parseInput } from '../../contract/input.ts';
import type { Env } from '../../platform/config/home.ts';
import { columnsOf } from './columns.ts';
import { Foreground } from './foreground.ts';
import { duration, oneLine, outputLines, printable, printJson, Terminal } from './format.ts';
import { colon, inBrackets, t } from './language.ts';
import { findBoard } from './lookup.ts';
import { candidatesFrom } from './race.ts';
import { RemoteClient } from './remote.ts';

const LOOK_EVERY_MS = 300;

interface Options {
  model?: string[];
  agent?: string[];
  maxCostUsd?: string;
  last?: number;
  commit?: string[];
  dryRun?: boolean;
  check?: string[];
  install?: string;
  setup?: string;
  again?: boolean;
  repo?: string;
  slots?: number;
  json?: boolean;
}

const Flags = fields({ '--max-cost-usd': Dollars.optional(), '--model': z.array(ModelName).optional() });

function requestOf(options: Options) {
  const { maxCostUsd: given, dryRun: dry_run, commit: commits, check: checks, last, install, setup, again } = options;
  const cap = given === undefined || !/^\$?[\d.]+$/.test(given) ? given : Number(given.replace('$', ''));
  const { '--max-cost-usd': max_cost_usd } = parseInput(Flags, { '--max-cost-usd': cap, '--model': options.model });
  if (max_cost_usd === undefined && !dry_run)
    throw new MusterError(
      'invalid_input',
      t(
        'An eval calls a model for every commit, so it needs a cap. Add one, such as --max-cost-usd 10, or list the commits at no cost with --dry-run.',
        '评测会为每个提交调用模型，所以必须给出上限。请加上，如 --max-cost-usd 10；或用 --dry-run 免费列出提交。',
      ),
    );
  const commands = { install: install?.trim() === '' ? null : install, setup: setup?.trim() === '' ? null : setup };
  return {
    repo: resolve(options.repo ?? '.'),
    candidates: candidatesFrom(options),
    max_cost_usd,
    dry_run,
    commits,
    checks,
    last,
    again,
    ...commands,
  };
}

const dollars = (amount: number | null) => (amount === null ? '–' : amountText('max_cost_usd', amount));
const commitText = ({ commit, subject }: { commit: string; subject: string }) =>
  `${commit.slice(0, 10)} ${oneLine(subject).slice(0, 72)}`;

function replayText(
  { status, claimed, commit, candidate, cost_usd, summary }: Replay,
  { candidates }: Eval,
): string | undefined {
  const outcome = {
    solved: t('✓ solved', '✓ 已解决'),
    unsolved: claimed
      ? t('✗ said it was done, and the tests fail', '✗ 声称完成，但测试未通过')
      : t('✗ not solved', '✗ 未解决'),
    error: t('! not judged: ', '! 未评判：') + oneLine(summary),
    waiting: undefined,
    working: undefined,
  }[status];
  return (
    outcome &&
    `  ${commit.slice(0, 10)} ${oneLine(candidates[candidate]?.name ?? '')}  ${outcome}  ${dollars(cost_usd)}`
  );
}

/** Each line has a key, so that it is printed once. */
function newsOf(terminal: Terminal, current: Eval): [key: string, line: string | undefined][] {
  return [
    ...current.commits.map((each): [string, string] => [
      each.commit,
      `${terminal.paint('green', '+')} ${commitText(each)}`,
    ]),
    ...current.rejected.map((each): [string, string] => [
      each.commit,
      terminal.paint('dim', `- ${commitText(each)}  ${oneLine(each.reason)}`),
    ]),
    ...current.replays.map((each): [string, string | undefined] => [each.session_id, replayText(each, current)]),
    ...current.notes.map((note): [string, string | undefined] => [
      note,
      current.status === 'running' ? `! ${printable(note)}` : undefined,
    ]),
  ];
}

function tableOf({ candidates }: Eval): string[] {
  const percent = (share: number) => Math.round(share * 100);
  return columnsOf([
    [
      t('Candidate', '候选者'),
      t('Solved', '已解决'),
      t('95% interval', '95% 区间'),
      t('Cost', '花费'),
      t('Per solved', '每解决一个'),
      t('Median time', '用时中位数'),
      t('False claims', '虚报完成'),
    ],
    ...candidates.map(
      ({
        name,
        solved,
        total,
        unfinished,
        interval,
        cost_usd,
        cost_per_solved_usd,
        median_seconds,
        claimed,
        false_claims,
      }) => [
        oneLine(name),
        `${solved}/${total}${unfinished > 0 ? inBrackets(t(`${unfinished} to go`, `还剩 ${unfinished} 个`)) : ''}`,
        total > 0 ? `${interval.map(percent).join('–')}%` : '–',
        dollars(cost_usd),
        dollars(cost_per_solved_usd),
        median_seconds === null ? '–' : duration(median_seconds * 1000),
        `${false_claims}/${claimed}`,
      ],
    ),
  ]);
}

function endingOf(result: Eval, link: string | undefined): string[] {
  const { commits, rejected, dry_run, notes, status, cost_usd, max_cost_usd } = result;
  const count = t(
    `Commits whose tests fail before them and pass after: ${commits.length}.`,
    `测试在其之前失败、之后通过的提交：${commits.length} 个。`,
  );
  const broken = commits.length === 0 && rejected.find(({ output }) => output);
  const hasFigures = !dry_run && commits.length > 0;
  return [
    hasFigures ? tableOf(result).join('\n') : count,
    ...notes.map(printable),
    broken && [`${commitText(broken)}${colon()}`, ...outputLines(printable(broken.output))].join('\n'),
    status !== 'finished' &&
      t('It has not finished. Run the same command to resume.', '尚未结束。再次运行同一命令即可继续。'),
    dry_run &&
      commits.length > 0 &&
      t(
        'No model was called. To replay them, leave out --dry-run, and add --model and --max-cost-usd.',
        '没有调用模型。要重放它们，请去掉 --dry-run，并加上 --model 和 --max-cost-usd。',
      ),
    hasFigures &&
      t(
        `Spent ${dollars(cost_usd)} of ${dollars(max_cost_usd)}. `,
        `已花费 ${dollars(cost_usd)}，上限 ${dollars(max_cost_usd)}。`,
      ) +
        (link
          ? t(`The chart: ${link}`, `图表：${link}`)
          : t('For the chart, run "muster serve" and open Evals.', '要看图表，请运行 "muster serve" 并打开“评测”。')),
  ].filter((part) => !!part) as string[];
}

export async function evaluate(options: Options, env: Env): Promise<number> {
  const [terminal, body] = [new Terminal(options.json), requestOf(options)];
  const foreground = await Foreground.open(env, terminal, options.slots);
  const { stop } = foreground;
  try {
    foreground.explainSlots((await foreground.client.call('status', {})).slots, options.slots);
    // A team's server has its own copy of the project, under another path.
    if (foreground.client instanceof RemoteClient)
      body.repo = (await findBoard(foreground.client, undefined, options.repo && body.repo)).repo ?? body.repo;
    let current = await foreground.client.call('startEval', { body });
    const { id, repo, checks, sandbox, status } = current;
    terminal.say(
      printable(
        t(
          `Replaying the history of ${repo}, with: ${checks.join('; ')}`,
          `重放 ${repo} 的历史，使用：${checks.join('；')}`,
        ),
      ),
    );
    if (status === 'finished')
      terminal.say(
        t(
          'This eval has been run before. To do it over, add --again.',
          '这次评测已经运行过。如要重做，请加上 --again。',
        ),
      );
    if (!sandbox && !options.dryRun)
      terminal.warn(
        t(
          "There is no sandbox here, so a candidate's commands can reach the repository and read the answers.",
          '这里没有沙箱，候选者的命令能访问仓库并读到答案。',
        ),
      );
    const printed = new Set<string>();
    await foreground.persist(
      async (client) => {
        for (; ; await sleep(LOOK_EVERY_MS)) {
          current = await client.call('getEval', { id });
          for (const [key, line] of newsOf(terminal, current))
            if (line && !printed.has(key) && printed.add(key)) terminal.say(line);
          if (current.status !== 'running' || stop.aborted) return;
        }
      },
      (client) => client.call('resumeEval', { id }),
    );
    const { client, connection } = foreground;
    if (stop.aborted) current = await client.call('stopEval', { id });
    const link = connection.app ? undefined : `${connection.owner?.url}/evals/${id}`;
    terminal.say(`\n${endingOf(current, link).join('\n\n')}`);
    if (options.json) printJson(current);
    await foreground.handOver();
    return current.status === 'finished' && current.commits.length > 0 ? 0 : 1;
  } finally {
    await foreground.connection.close();
  }
}
