// A board's settings and health, as text.
import type { Board, BoardHealth } from '../../contract/board.ts';
import { defaults } from '../../contract/plan.ts';
import type { Check } from '../../contract/receipt.ts';
import type { Settings } from './board-settings.ts';
import { indent, oneLine, outputLines, pad, printable, type Terminal } from './format.ts';
import { budgetText } from './task-text.ts';

const NAME_WIDTH = 10;

type Facts = Record<string, string | null | false>;

export const factLines = (terminal: Terminal, facts: Facts) =>
  Object.entries(facts).flatMap(([name, value]) =>
    value ? `${terminal.paint('dim', pad(name, NAME_WIDTH))} ${indent(printable(value), NAME_WIDTH + 1).trim()}` : [],
  );

function checkLine(check: Check): string {
  if ('semantic' in check) return `${check.semantic} (judged by a verifier)`;
  const { shell, timeout_seconds } = check;
  return timeout_seconds === defaults.check_timeout_seconds ? shell : `${shell} (at most ${timeout_seconds}s)`;
}

export const settingFacts = ({ setup, setup_env, copy, checks }: Settings): Facts => ({
  'Set-up': setup ?? 'none',
  Variables: setup_env.length > 0 && `${setup_env.join(', ')} (for the set-up alone)`,
  Copies: copy.join(', '),
  Checks: checks.map(checkLine).join('\n') || 'none',
});

export const redText = ({ command, target, commit, output }: BoardHealth['red'][number]) =>
  [`The check \`${command}\` fails on ${target} itself (${commit.slice(0, 12)}).`, ...outputLines(output)].join('\n');

export function boardInFull(terminal: Terminal, board: Board, { folder_missing, red, flaky }: BoardHealth): string {
  const state = board.archived ? ' (archived)' : board.paused ? ' (paused)' : '';
  const sections = {
    'Its folder is missing': folder_missing && 'If you moved it, run this in the new folder: muster board set --repo .',
    'Tasks wait for a red target':
      red.length > 0 && [...red.map(redText), 'Mend it there. To try it: muster doctor --project'].join('\n'),
    'Flaky checks': flaky
      .map(
        ({ command, times, last_at }) =>
          `${oneLine(command)}: failed and then passed ${times === 1 ? 'once' : `${times} times`}, last on ${last_at.slice(0, 10)}`,
      )
      .join('\n'),
  };
  return [
    `${terminal.paint('bold', oneLine(board.name))}${state}`,
    ...factLines(terminal, {
      Folder: board.repo ?? "in Muster's home",
      'Sub-folder': board.subfolder,
      Target: board.target,
      ...settingFacts(board),
      Land: board.land,
      Approve: board.approve.join(', '),
      Budget: budgetText(board.budget),
      'Daily cap': board.daily_cost_usd !== null && `$${board.daily_cost_usd}`,
      Slots: board.slots !== null && String(board.slots),
      Id: board.id,
    }),
    ...Object.entries(sections).flatMap(([name, text]) =>
      text ? `\n${terminal.paint('bold', name)}\n${indent(printable(text), 2)}` : [],
    ),
  ].join('\n');
}
