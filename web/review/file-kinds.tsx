// Changes that are no lines of text: a file's mode, a symbolic link, a submodule.
import type { FileData } from 'react-diff-view';
import type { ChangedFile } from '../../src/contract/work.ts';
import { t } from '../ui/preferences.ts';

type Kind = ChangedFile['kind'];

const kindNames: Record<NonNullable<Kind>, string> = {
  file: t('plain file', '普通文件'),
  executable: t('executable', '可执行文件'),
  link: t('symbolic link', '符号链接'),
  submodule: t('submodule', '子模块'),
};

export const isPointer = (kind: Kind) => kind === 'link' || kind === 'submodule';

/** Empty for a plain file that stays one. */
export function kindLabel({ old_kind, kind }: ChangedFile): string {
  if (old_kind && kind && old_kind !== kind) return `${kindNames[old_kind]} → ${kindNames[kind]}`;
  const only = kind ?? old_kind;
  return only && only !== 'file' ? kindNames[only] : '';
}

export function noLinesText({ old_kind, kind }: ChangedFile): string {
  if (old_kind === 'file' && kind === 'executable') return t('It was made executable.', '它被设为可执行。');
  if (old_kind === 'executable' && kind === 'file') return t('It is no longer executable.', '它不再可执行。');
  return t('No lines to show.', '没有可显示的行。');
}

/** git writes where a link or a submodule points as if that were a line in a file. */
export function Pointer({ kind, part }: { kind: Kind; part: FileData }) {
  const [before, after] = (['delete', 'insert'] as const).map((type) =>
    part.hunks
      .flatMap(({ changes }) => changes.filter((change) => change.type === type))
      .map(({ content }) => (kind === 'link' ? content : content.replace('Subproject commit ', '').slice(0, 12)))
      .join('\n'),
  );
  const [was, is] =
    kind === 'link'
      ? [t('The link pointed to', '链接原先指向'), t('The link points to', '链接指向')]
      : [t('The submodule was at commit', '子模块原先位于提交'), t('The submodule is at commit', '子模块位于提交')];
  return (
    <>
      {before && (
        <p className="hint">
          {was} <code>{before}</code>
        </p>
      )}
      {after && (
        <p className="hint">
          {is} <code className="strong">{after}</code>
        </p>
      )}
    </>
  );
}
