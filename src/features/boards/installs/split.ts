// Takes the installing of dependencies off the front of a set-up, for a new board's proposal and for an existing board.
// What stays in the set-up only costs time, and what is wrongly moved goes stale. So whatever is in doubt stays.
import { dirname } from 'node:path';
import { filesInCommit } from '../../../engine/workspaces/project-files.ts';
import { splitOutput } from '../../../platform/git/git.ts';
import type { Repository } from '../../../platform/git/repository.ts';
import { Memo } from '../../../platform/memo.ts';
import { type Installer, type Movable, type Place, within, wordsIn } from './installer.ts';
import { nodeInstall } from './node.ts';
import { pipInstall, poetryOrPdmInstall, uvSync, venvCreation } from './python.ts';

export interface Split {
  install: string;
  setup: string | null;
}

const mixDependencies: Installer = async (words) => (words.join(' ') === 'mix deps.get' ? {} : undefined);
const installers = [nodeInstall, venvCreation, pipInstall, uvSync, poetryOrPdmInstall, mixDependencies];

const HARMLESS_VARIABLE = /^((CI|HUSKY)=\w+|POETRY_VIRTUALENVS_IN_PROJECT=true)$/;

/** The place after a command that changes only the shell's own state. */
function placeAfter([program, ...words]: string[], place: Place): Place | undefined {
  if (program === 'set' && /^-[eux]+$|^-[eux]*o pipefail$/.test(words.join(' '))) return place;
  const path = words.length === 1 ? within(place.folder, words[0] as string) : undefined;
  if (!path) return undefined;
  if (program === 'cd') return { ...place, folder: path };
  const activates = (program === '.' || program === 'source') && path.endsWith('/bin/activate');
  return activates && dirname(dirname(path)) === place.venv ? { ...place, isVenvActive: true } : undefined;
}

async function asInstall(words: string[], place: Place): Promise<Movable | undefined> {
  const command = words.slice(words.findIndex((word) => !HARMLESS_VARIABLE.test(word)));
  for (const installer of installers) {
    const found = await installer(command, place);
    if (found) return found.prefix && words.includes(found.prefix) ? { ...found, prefix: undefined } : found;
  }
  return undefined;
}

/** Takes a line off, with those that continue it. */
function takeLine(lines: string[]): string {
  let line = lines.shift()?.trim() ?? '';
  while (/(&&|\s\\)$/.test(line) && !line.startsWith('#') && lines.length > 0)
    line = `${line.replace(/\s+\\$/, '')} ${lines.shift()?.trim()}`;
  return line;
}

function setupOf(state: string[], rest: string[], wasOneLine: boolean): string | null {
  const left = rest.join('\n').trim();
  const script = left && [...state, left].join('\n');
  // Only a script of several lines stops at its first failure.
  return !wasOneLine && /^.*;.*$/.test(script) ? `set -e\n${script}` : script || null;
}

async function splitAt(top: Place, script: string): Promise<Split | undefined> {
  const lines = script.split('\n');
  const moved: string[] = [];
  /** The commands that the rest of the script relies on, and that are run in both. */
  const state: string[] = [];
  let [place, split]: [Place, Split | undefined] = [top, undefined];

  while (lines.length > 0) {
    const line = takeLine(lines);
    if (!line || line.startsWith('#')) {
      moved.push(line);
      continue;
    }
    // In `a && b || c`, c also answers for a.
    if (/\|\||;|(?<![&>])&(?![&>])/.test(line)) return split;
    const inner = /^\((.*)\)$/.exec(line)?.[1];
    const commands = (inner ?? line).split('&&').map((command) => command.trim());
    const done: string[] = [];
    const outside = place;
    const mark = (text: string) => ({
      install: [...moved, text].join('\n').trim(),
      setup: setupOf(state, commands.length > 0 ? [commands.join(' && '), ...lines] : lines, !script.includes('\n')),
    });
    let installs = false;

    while (commands.length > 0) {
      const command = commands.shift() as string;
      const words = wordsIn(command);
      if (!words) return split;
      const next = placeAfter(words, place);
      const found = next ? undefined : await asInstall(words, place);
      if (!next && !found) return split;
      place = next ?? { ...place, venv: found?.venv ?? place.venv };
      done.push(found?.prefix ? `${found.prefix} ${command}` : command);

      if (next && !inner) state.push(command);
      if (!found || found.isPreparation) continue;
      installs = true;
      if (!inner) split = mark(done.join(' && '));
    }
    const text = inner ? `(${done.join(' && ')})` : done.join(' && ');
    if (inner) place = { ...outside, venv: place.venv };
    if (inner && installs) split = mark(text);
    moved.push(text);
  }
  return split;
}

const splits = new Memo(100);

/** Nothing, if the script begins with no install that may run once. */
export function splitSetup(repository: Repository, commit: string, script: string): Promise<Split | undefined> {
  return splits.of([repository.gitDir, commit, script], async () => {
    const { stdout } = await repository.git(['ls-tree', '-r', '--full-tree', '--name-only', '-z', commit]);
    return splitAt({ files: filesInCommit(repository, commit), paths: splitOutput(stdout, '\0'), folder: '.' }, script);
  });
}
