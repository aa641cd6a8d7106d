import 'react-diff-view/style/index.css';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Download, FileDiff } from 'lucide-react';
import { useMemo, useState } from 'react';
import { Decoration, Diff, Hunk, parseDiff } from 'react-diff-view';
import type { Task } from '../../src/contract/task.ts';
import type { ChangedFile } from '../../src/contract/work.ts';
import { api } from '../data/api.ts';
import { keyOf, useApi } from '../data/queries.ts';
import { IconButton } from '../ui/button.tsx';
import { Fold, OpenFolds } from '../ui/fold.tsx';
import { count, plural } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { Empty, Pending } from '../ui/states.tsx';
import { toastProblem } from '../ui/toast.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';

/** Files start open while there are few, and each is short. */
const MOST_OPEN_FILES = 25;
const MOST_OPEN_LINES = 400;

const changeNames = {
  added: t('new', '新增'),
  deleted: t('deleted', '删除'),
  renamed: t('renamed', '重命名'),
  modified: '',
};

interface FileProps {
  id: string;
  tree: string;
  file: ChangedFile;
  isWide: boolean;
}

function Counts({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className="mono figure">
      {additions > 0 && (
        <span className="toned" data-tone="good">
          +{count(additions)}
        </span>
      )}{' '}
      {deletions > 0 && (
        <span className="toned" data-tone="error">
          −{count(deletions)}
        </span>
      )}
    </span>
  );
}

function FileChanges({ id, tree, file: { path, old_path }, isWide }: FileProps) {
  const query = useApi(
    'getDiff',
    { id, query: { tree, path, old_path: old_path ?? undefined } },
    { keepPrevious: true },
  );
  const parts = useMemo(
    () => (query.data?.diff.includes('\n@@') ? parseDiff(query.data.diff, { nearbySequences: 'zip' }) : []),
    [query.data],
  );
  if (!query.data) return <Pending of={query} />;
  return (
    <>
      {parts.map(({ type, hunks, oldRevision, newRevision }) => (
        <Diff
          key={`${oldRevision} ${newRevision}`}
          viewType={isWide ? 'split' : 'unified'}
          diffType={type}
          hunks={hunks}
        >
          {(shown) =>
            shown.flatMap((hunk) => [
              <Decoration key={`above ${hunk.content}`}>{hunk.content}</Decoration>,
              <Hunk key={hunk.content} hunk={hunk} />,
            ])
          }
        </Diff>
      ))}
      {parts.length === 0 && <p className="hint">{t('No lines to show.', '没有可显示的行。')}</p>}
      {query.data.truncated && (
        <p className="hint">
          {t(
            'The rest is too long to show. Download the file to see all of it.',
            '其余内容过长，未显示。请下载文件查看完整内容。',
          )}
        </p>
      )}
    </>
  );
}

/** A plain link could not carry the token. */
async function download({ id, tree, file: { path } }: FileProps): Promise<void> {
  const content = await (await api.call('downloadFile', { id, query: { tree, path } })).blob();
  const link = Object.assign(document.createElement('a'), {
    href: URL.createObjectURL(content),
    download: path.split('/').at(-1),
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function FileRow({ startsOpen, ...props }: FileProps & { startsOpen: boolean }) {
  const { file } = props;
  const saving = useMutation({ mutationFn: () => download(props), onError: toastProblem });
  const summary = (
    <>
      <code className="clip strong" title={file.path}>
        {file.old_path ? `${file.old_path} → ${file.path}` : file.path}
      </code>
      <span className="grow hint figure">{changeNames[file.change]}</span>
      {file.binary ? <span className="hint figure">{t('binary', '二进制')}</span> : <Counts {...file} />}
    </>
  );
  return (
    <div className="changed-file">
      <Fold
        id={file.path}
        summary={summary}
        startsOpen={startsOpen && !file.binary && file.additions + file.deletions <= MOST_OPEN_LINES}
      >
        <FileChanges {...props} />
      </Fold>
      {file.change !== 'deleted' && (
        <IconButton
          icon={Download}
          busy={saving.isPending}
          label={t(`Download ${file.path}`, `下载 ${file.path}`)}
          onClick={() => saving.mutate()}
        />
      )}
    </div>
  );
}

async function readChanges(id: string) {
  const first = await api.call('listChanges', { id, query: { limit: 1000 } });
  const { tree, next_cursor: cursor } = first;
  const rest = tree && cursor ? await api.all('listChanges', { id, query: { tree, cursor } }) : [];
  return { ...first, items: [...first.items, ...rest] };
}

const pathOf = ({ path }: ChangedFile) => path;

export default function Changes({ task: { id, status }, isWide }: { task: Task; isWide: boolean }) {
  const [folds] = useState(() => new Map<string, boolean>());
  const query = useQuery({ queryKey: keyOf('listChanges', { id }), queryFn: () => readChanges(id) });
  if (!query.data) return <Pending of={query} />;
  const { items, tree, files } = query.data;
  if (!tree || files === 0) {
    return (
      <Empty icon={FileDiff} title={t('No changes', '没有改动')}>
        {status === 'completed'
          ? t('It changed no file.', '它没有改动任何文件。')
          : t('The files that it changes show here as it works.', '任务改动的文件会实时显示在这里。')}
      </Empty>
    );
  }
  return (
    <OpenFolds value={folds}>
      <p className="row changes-total">
        {t(plural(files, 'file'), `${count(files)} 个文件`)} <Counts {...query.data} />
        <span className="grow" />
        {status !== 'completed' && <span className="tag">{t('Unfinished work', '尚未完成的改动')}</span>}
      </p>
      <VirtualList
        className="changes"
        label={t('Changed files', '改动的文件')}
        items={items}
        keyOf={pathOf}
        rowHeight={37}
      >
        {(file) => <FileRow id={id} tree={tree} file={file} isWide={isWide} startsOpen={files <= MOST_OPEN_FILES} />}
      </VirtualList>
    </OpenFolds>
  );
}
