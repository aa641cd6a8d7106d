// What the definitions of commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { TaskCommand } from '../../contract/moves.ts';

export function wholeNumber(least: number, most: number) {
  return (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export const json = () =>
  new Option('--json', 'print one JSON document on standard output, and all else on standard error');

export function exitWith<Arguments extends unknown[]>(action: (...args: Arguments) => Promise<number>) {
  return async (...args: Arguments) => {
    process.exitCode = await action(...args);
  };
}

export const board = () => new Option('--board <name>', "a board's name or id (default: the current folder's)");

export const repeated = (value: string, earlier: string[] | false = []) => [...(earlier || []), value];

export const commaSeparated = (value: string, earlier: string[] = []) => [
  ...earlier,
  ...value.split(/[,，]/).flatMap((item) => item.trim() || []),
];

/** What `muster task` can do to several tasks at once. */
export type Move = TaskCommand | 'accept' | 'update' | 'recheck';

export const repo = () => new Option('--repo <dir>', 'the project to work on (default: the current folder)');

export const withRunOptions = (command: Command) =>
  command
    .addOption(repo())
    .option('--model <provider/id>', 'the model for tasks that name none (default: default_model in config.json)')
    .option('--slots <n>', 'how many tasks run at once (default: 4, or slots in config.json)', wholeNumber(1, 10_000))
    .option('--land <mode>', '"review" leaves finished work on branches, "auto" lands it, "pr" opens pull requests')
    .option('--again', 'start anew, instead of resuming the plan of this name');
