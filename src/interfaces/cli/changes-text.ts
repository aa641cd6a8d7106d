// A task's changed files, and what else a person should know before they land.

import type { ResultOf } from '../../contract/api.ts';
import type { Task } from '../../contract/task.ts';
import type { ChangedFile } from '../../contract/work.ts';
import { pad } from './columns.ts';
import { oneLine } from './format.ts';
import { t } from './language.ts';
import { word } from './words.ts';

export type Changes = ResultOf<'listChanges'>;

const MOST_NAMED = 10;

const kindNames = {
  file: t('file', '文件'),
  executable: t('executable', '可执行文件'),
  link: t('symbolic link', '符号链接'),
  submodule: t('submodule', '子模块'),
};

function kindText({ old_kind, kind }: ChangedFile): string {
  if (old_kind === 'file' && kind === 'executable') return t('made executable', '改为可执行');
  if (old_kind === 'executable' && kind === 'file') return t('no longer executable', '不再可执行');
  if (old_kind && kind && old_kind !== kind) return `${kindNames[old_kind]} → ${kindNames[kind]}`;
  const only = kind ?? old_kind ?? 'file';
  return only === 'file' || (only === 'executable' && old_kind) ? '' : kindNames[only];
}

function fileLine(file: ChangedFile): string {
  const { path, old_path, change, old_kind, kind, binary, additions, deletions } = file;
  const what = kindText(file);
  // The one "line" of a link or a submodule is where it points.
  const hasLines = [old_kind, kind].some((each) => each === 'file' || each === 'executable');
  const lines = binary
    ? t('binary', '二进制')
    : hasLines && !(what && additions + deletions === 0) && `+${additions} -${deletions}`;
  const name = old_path ? `${oneLine(old_path)} → ${oneLine(path)}` : oneLine(path);
  return `${pad(word(change), 8)}  ${name}  ${[lines, what].filter(Boolean).join(', ')}`;
}

export function fileLines({ items, files }: Changes): string[] {
  return [
    ...items.map(fileLine),
    ...(files > items.length ? [t(`…and ${files - items.length} more`, `…还有 ${files - items.length} 个`)] : []),
  ];
}

const some = (names: string[]) =>
  `${oneLine(names.slice(0, MOST_NAMED).join(', '))}${names.length > MOST_NAMED ? t(` and ${names.length - MOST_NAMED} more`, ` 及另外 ${names.length - MOST_NAMED} 个`) : ''}`;

export const sizeText = ({ files, additions, deletions }: Changes) =>
  t(
    `${files} file${files === 1 ? '' : 's'} (+${additions} -${deletions})`,
    `${files} 个文件（+${additions} -${deletions}）`,
  );

/** How what would land differs from the task's own checked result. */
export function surprises({ includes, edited, conflicts }: Changes, target: string): string[] {
  return [
    includes.length > 0 &&
      t(
        `It includes the work of ${some(includes.map(({ number, title }) => `#${number} ${title}`))}.`,
        `其中包含 ${some(includes.map(({ number, title }) => `#${number} ${title}`))} 的工作。`,
      ),
    edited &&
      t(
        "It includes a person's edits, on a task's branch or in its folder. They are checked before they land.",
        '其中包含有人在任务分支或文件夹中所做的修改。它们会先经过检查再合入。',
      ),
    conflicts.length > 0 &&
      t(
        `It conflicts with ${oneLine(target)} in ${some(conflicts)}.`,
        `它与 ${oneLine(target)} 在 ${some(conflicts)} 中有冲突。`,
      ),
  ].filter((line) => line !== false);
}

export function changesText({ number, landing }: Task, changes: Changes, where: string): string {
  const { commit, files } = changes;
  const target = oneLine(landing.target);
  return [
    commit &&
      t(
        `Landing commit ${commit.slice(0, 12)} would change ${sizeText(changes)} on ${target}.`,
        `合入提交 ${commit.slice(0, 12)} 会改动 ${target} 上的 ${sizeText(changes)}。`,
      ),
    ...surprises(changes, target),
    ...fileLines(changes),
    files > 0 && t(`To read them: muster task diff ${number}${where}`, `查看改动：muster task diff ${number}${where}`),
  ]
    .filter(Boolean)
    .join('\n');
}
