// A task's changed files, and what else a person should know before they land.
import type { ResultOf } from '../../contract/api.ts';
import type { Task } from '../../contract/task.ts';
import type { ChangedFile } from '../../contract/work.ts';
import { oneLine, pad } from './format.ts';

export type Changes = ResultOf<'listChanges'>;

const MOST_NAMED = 10;

const kindNames = { file: 'file', executable: 'executable', link: 'symbolic link', submodule: 'submodule' };

function kindText({ old_kind, kind }: ChangedFile): string {
  if (old_kind === 'file' && kind === 'executable') return 'made executable';
  if (old_kind === 'executable' && kind === 'file') return 'no longer executable';
  if (old_kind && kind && old_kind !== kind) return `${kindNames[old_kind]} → ${kindNames[kind]}`;
  const only = kind ?? old_kind ?? 'file';
  return only === 'file' || (only === 'executable' && old_kind) ? '' : kindNames[only];
}

function fileLine(file: ChangedFile): string {
  const { path, old_path, change, old_kind, kind, binary, additions, deletions } = file;
  const what = kindText(file);
  // The one "line" of a link or a submodule is where it points.
  const hasLines = [old_kind, kind].some((each) => each === 'file' || each === 'executable');
  const lines = binary ? 'binary' : hasLines && !(what && additions + deletions === 0) && `+${additions} -${deletions}`;
  const name = old_path ? `${oneLine(old_path)} → ${oneLine(path)}` : oneLine(path);
  return `${pad(change, 8)}  ${name}  ${[lines, what].filter(Boolean).join(', ')}`;
}

export function fileLines({ items, files }: Changes): string[] {
  return [...items.map(fileLine), ...(files > items.length ? [`…and ${files - items.length} more`] : [])];
}

const some = (names: string[]) =>
  `${oneLine(names.slice(0, MOST_NAMED).join(', '))}${names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : ''}`;

export const sizeText = ({ files, additions, deletions }: Changes) =>
  `${files} file${files === 1 ? '' : 's'} (+${additions} -${deletions})`;

/** How what would land differs from the task's own checked result. */
export function surprises({ includes, edited, conflicts }: Changes, target: string): string[] {
  return [
    includes.length > 0 &&
      `It includes the work of ${some(includes.map(({ number, title }) => `#${number} ${title}`))}.`,
    edited && "It includes a person's edits, on a task's branch or in its folder. They are checked before they land.",
    conflicts.length > 0 && `It conflicts with ${oneLine(target)} in ${some(conflicts)}.`,
  ].filter((line) => line !== false);
}

export function changesText({ number, landing }: Task, changes: Changes): string {
  const { commit, files } = changes;
  const target = oneLine(landing.target);
  return [
    commit && `Landing commit ${commit.slice(0, 12)} would change ${sizeText(changes)} on ${target}.`,
    ...surprises(changes, target),
    ...fileLines(changes),
    files > 0 && `To read them: muster task diff ${number}`,
  ]
    .filter(Boolean)
    .join('\n');
}
