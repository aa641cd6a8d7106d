// `muster task race` and `muster task pick`.

import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { concernText } from '../../contract/receipt.ts';
import type { Race } from '../../contract/task.ts';
import { isStarted } from '../../contract/task.ts';
import type { Env } from '../../platform/config/home.ts';
import { columnsOf } from './columns.ts';
import { withClient } from './connection.ts';
import { duration, oneLine, printable, printJson, spentText, Terminal } from './format.ts';
import { colon, comma, shown as shownText, t } from './language.ts';
import { findTask } from './lookup.ts';
import { completedText, landingText, pickedText } from './receipt.ts';
import { taskLines } from './task-text.ts';
import { warnOfObstacles } from './tasks.ts';
import { word } from './words.ts';

interface Options {
  board?: string;
  json?: boolean;
  model?: string[];
  agent?: string[];
}

export const candidatesFrom = ({ model = [], agent = [] }: Pick<Options, 'model' | 'agent'>) => [
  ...model.map((name) => ({ model: name })),
  ...agent.map((name) => ({ agent: name })),
];

async function tableOf(client: Client, { candidates, winner }: Race): Promise<string> {
  const rows = [
    ['', t('Candidate', '候选者'), t('Outcome', '结果'), t('Changes', '改动'), t('Cost', '花费'), t('Time', '用时')],
  ];
  for (const { id, number, name, outcome, task, duration_ms } of candidates) {
    const changes = await client.call('listChanges', { id, query: { limit: 1, view: 'own' } }).catch(() => undefined);
    rows.push([
      `${id === winner?.id ? '★' : ' '} #${number}`,
      oneLine(name),
      task.status === 'completed' ? completedText(task) : word(outcome),
      changes?.files
        ? t(`${changes.files} ${changes.files === 1 ? 'file' : 'files'}`, `${changes.files} 个文件`) +
          ` +${changes.additions} −${changes.deletions}`
        : '',
      spentText(task.spent),
      duration_ms === null ? '' : duration(duration_ms),
    ]);
  }
  return columnsOf(rows).join('\n');
}

function crossText({ candidates, cross_tests }: Race): string[] {
  const numberOf = (id: string) => `#${candidates.find((each) => each.id === id)?.number}`;
  return cross_tests.map(({ tests_of, work_of, passed, failures }) => {
    const [tests, work] = [numberOf(tests_of), numberOf(work_of)];
    return passed
      ? t(`✓ The tests of ${tests} pass on the work of ${work}`, `✓ ${tests} 的测试在 ${work} 的成果上通过`)
      : t(`✗ The tests of ${tests} fail on the work of ${work}`, `✗ ${tests} 的测试在 ${work} 的成果上未通过`) +
          colon() +
          oneLine(failures.slice(0, 3).join(comma()));
  });
}

export function race(name: string, options: Options, env: Env): Promise<number> {
  const [terminal, candidates] = [new Terminal(options.json), candidatesFrom(options)];
  return withClient(env, async (client, connection) => {
    const named = await findTask(client, name, options.board);
    const id = named.candidate_of ?? named.id;
    const task = await (candidates.length > 0
      ? client.call('race', { id, body: { candidates } })
      : client.call('getTask', { id }));
    const shown = await client.call('getRace', { id });
    if (options.json) printJson(shown);
    if (shown.candidates.length === 0) {
      terminal.say(
        t(
          `#${task.number} has no race yet. To try it with another model: muster task race ${task.number} --model provider/id`,
          `#${task.number} 还没有竞赛。换个模型试试：muster task race ${task.number} --model provider/id`,
        ),
      );
      return 0;
    }
    const causes = shown.candidates.flatMap(({ number, task }) => {
      const cause =
        task.status === 'completed'
          ? task.concerns.map(concernText).map(shownText)[0]
          : (task.waiting ?? task.error)?.message;
      return cause ? `#${number}${colon()}${oneLine(cause)}` : [];
    });
    const next = t(
      `To read one: muster task diff NUMBER\nTo pick one: muster task pick NUMBER`,
      `查看某个的改动：muster task diff 编号\n选定某个：muster task pick 编号`,
    );
    const parts = [
      terminal.paint('bold', `#${task.number} ${oneLine(task.title)}`),
      await tableOf(client, shown),
      causes.join('\n'),
      crossText(shown).join('\n'),
      shown.winner ? pickedText(shown) : next,
    ];
    terminal.say(parts.filter(Boolean).join('\n\n'));
    if (candidates.length > 0) await warnOfObstacles(connection, [task], terminal);
    return 0;
  });
}

export function pick(name: string, options: Options, env: Env): Promise<number> {
  const terminal = new Terminal(options.json);
  return withClient(env, async (client) => {
    const { id, number, candidate_of } = await findTask(client, name, options.board);
    if (!candidate_of)
      throw new MusterError(
        'invalid_input',
        t(
          `#${number} is no candidate. "muster task race ${number}" shows the numbers of its candidates.`,
          `#${number} 不是候选者。"muster task race ${number}" 会列出它的候选者的编号。`,
        ),
      );
    const { candidates } = await client.call('getRace', { id: candidate_of });
    const stopped = candidates
      .filter(({ task }) => task.id !== id && isStarted(task.status))
      .map(({ task }) => `#${task.number}`);
    const task = await client.call('pick', { id: candidate_of, body: { candidate: id } });
    if (stopped.length > 0)
      terminal.say(
        t(
          `Stopped, since they had not finished: ${stopped.join(', ')}`,
          `已停止尚未完成的候选者：${stopped.join('、')}`,
        ),
      );
    if (options.json) printJson(task);
    else terminal.say([...taskLines(terminal, [task]), printable(landingText(task))].filter(Boolean).join('\n'));
    return 0;
  });
}
