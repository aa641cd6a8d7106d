// What it takes to judge whether a command may run once, in a checkout of another commit that has the same inputs.
import { join } from 'node:path';
import { parse } from 'shell-quote';
import type { ProjectFiles } from '../../../engine/workspaces/project-files.ts';

export interface Place {
  files: ProjectFiles;
  /** Every tracked file. */
  paths: string[];
  /** Where the command runs, from the top. */
  folder: string;
  /** The virtual environment that the script has made, from the top. */
  venv?: string;
  isVenvActive?: boolean;
}

export interface Movable {
  /** What the command has to begin with to run once. */
  prefix?: string;

  /** It only prepares for an install, and is not worth moving without one. */
  isPreparation?: boolean;
  venv?: string;
}

/** Nothing for a command that it does not know, and for one whose result may depend on more than the inputs. */
export type Installer = (words: string[], place: Place) => Promise<Movable | undefined>;

/** Nothing for a path that may lead out of the project. */
export function within(folder: string, path: string): string | undefined {
  const joined = join(folder, path, '.');
  return /^[/~-]/.test(path) || /^\.\.(\/|$)/.test(joined) ? undefined : joined;
}

const CLOSED_QUOTES = /^(?:[^'"\\`]|\\.|'[^']*'|"(?:[^"\\`]|\\.)*")*$/;

/** Nothing, unless it is one command with no variable, pattern or redirection. */
export function wordsIn(command: string): string[] | undefined {
  if (command.length > 2000 || command.includes('${') || !CLOSED_QUOTES.test(command)) return undefined;
  const words = parse(command, (variable) => ({ variable })).filter((word) => !Object(word).comment);
  return words.every((word) => typeof word === 'string') ? words : undefined;
}
