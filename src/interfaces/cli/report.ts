import { MusterError } from '../../contract/errors.ts';
import { gradeText } from '../../contract/receipt.ts';
import { type Report, type ReportItem, ReportSince, sectionNames } from '../../contract/report.ts';
import { dayOf } from '../../platform/clock.ts';
import type { Env } from '../../platform/config/home.ts';
import { columnsOf } from './columns.ts';
import { withClient } from './connection.ts';
import { dateAndTime, indent, oneLine, printJson, Terminal } from './format.ts';
import { colon, inBrackets, t } from './language.ts';
import { findBoard } from './lookup.ts';

/** A day or a time with no zone is this machine's, which the server need not share. */
function sinceFrom(given: string): string {
  if (ReportSince.safeParse(given).success) return given;
  const [, day, time] = /^(\d{4}-\d\d-\d\d)?(?:(?:^|[ T])(\d\d?:\d\d(?::\d\d)?))?$/.exec(given.trim()) ?? [];
  const on = (date: string) => new Date(`${date}T${(time ?? '00:00').replace(/^\d:/, '0$&')}`).getTime();
  const today = on(dayOf(Date.now()));
  const found = day ? on(day) : !time ? Number.NaN : today > Date.now() ? on(dayOf(Date.now(), -1)) : today;
  // A date such as 30 February would be taken for one in March.
  if (!Number.isNaN(found) && (!day || dayOf(found) === day)) return new Date(found).toISOString();
  throw new MusterError(
    'invalid_input',
    t(
      '--since takes a length such as 12h or 3d, or a time such as 18:00, 2030-01-31 or "2030-01-31 18:00".',
      '--since 应为时长（如 12h、3d）或时间（如 18:00、2030-01-31、"2030-01-31 18:00"）。',
    ),
  );
}

function reportLines(terminal: Terminal, report: Report): string[] {
  const { state, headline, since, is_team, sections, cost } = report;
  const boards = new Set(sectionNames.flatMap((name) => sections[name].items.flatMap(({ board }) => board?.id ?? [])));
  const dim = (text: string) => terminal.paint('dim', text);
  function linesOf({ kind, board, number, title, detail, grade, owner, pull_request }: ReportItem): string[] {
    const facts = [
      kind === 'chat' && t('chat', '对话'),
      grade && gradeText(grade).name,
      boards.size > 1 && board?.name,
      is_team && owner?.name,
      pull_request?.url,
    ].flatMap((fact) => (fact ? oneLine(fact) : []));
    const head = `${number ? `#${number} ` : ''}${oneLine(title)}${facts.length > 0 ? `  ${dim(facts.join(' · '))}` : ''}`;
    return [indent(head, 2), ...(detail ? [indent(oneLine(detail), 5)] : [])];
  }
  const blocks = sectionNames.flatMap((name) => {
    const { title, count, summary, items } = sections[name];
    const more = count - items.length;
    if (count === 0) return [];
    return [
      '',
      `${terminal.paint('bold', title + inBrackets(String(count)))}${summary && `  ${oneLine(summary)}`}`,
      ...items.flatMap(linesOf),
      ...(more > 0 ? [t(`  …and ${more} more: muster task list`, `  …还有 ${more} 项：muster task list`)] : []),
    ];
  });
  const parts = cost.by_place.length > 1 ? cost.by_place.map(({ title, text }) => [oneLine(title), text]) : [];
  return [
    terminal.paint(state === 'attention' ? 'yellow' : 'green', headline),
    dim(t(`Since ${dateAndTime(since)}`, `自 ${dateAndTime(since)} 起`)),
    ...blocks,
    '',
    `${terminal.paint('bold', t('Cost', '花费'))}${colon()}${cost.text}`,
    ...columnsOf(parts).map((line) => indent(line, 2)),
  ];
}

export function showReport(options: { since?: string; board?: string; json?: boolean }, env: Env): Promise<number> {
  const since = sinceFrom(options.since ?? '24h');
  return withClient(env, async (client) => {
    const board = options.board && (await findBoard(client, options.board)).id;
    const [report, terminal] = [await client.call('report', { query: { since, board } }), new Terminal()];
    if (options.json) printJson(report);
    else terminal.say(reportLines(terminal, report).join('\n'));
    return 0;
  });
}
