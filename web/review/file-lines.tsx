import { type KeyboardEvent, useMemo } from 'react';
import { type ChangeData, Decoration, Diff, type FileData, getChangeKey, Hunk, parseDiff } from 'react-diff-view';
import type { ChangedFile } from '../../src/contract/work.ts';
import { useApi } from '../data/queries.ts';
import { t } from '../ui/preferences.ts';
import { Pending } from '../ui/states.tsx';
import { coloursOf } from './colours.ts';
import { CommentBox, lineName, type PendingReview, type Place } from './comments.tsx';
import { isPointer, noLinesText, Pointer } from './file-kinds.tsx';

export interface FileProps {
  id: string;
  tree: string;
  base: string;
  file: ChangedFile;
  isWide: boolean;
  /** Absent when there is no agent to read comments. */
  review: PendingReview | undefined;
}

function placeOf(path: string, change: ChangeData): Place {
  const line = change.type === 'normal' ? change.newLineNumber : change.lineNumber;
  return { path, line, side: change.type === 'delete' ? 'old' : 'new', code: change.content };
}

/** Tab stops once in a file, and the arrows go from line to line. */
function stepThroughLines(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const buttons = [...(event.currentTarget.closest('table')?.querySelectorAll<HTMLElement>('.line-button') ?? [])];
  buttons[buttons.indexOf(event.currentTarget) + step]?.focus();
  event.preventDefault();
}

function Part({ part: { type, hunks }, file: { path }, isWide, review }: FileProps & { part: FileData }) {
  const tokens = useMemo(() => coloursOf(path, hunks), [path, hunks]);
  const changes = hunks.flatMap((hunk) => hunk.changes);
  const widgets = changes.flatMap((change) => {
    const comment = review?.at(placeOf(path, change));
    return review && comment
      ? [[getChangeKey(change), <CommentBox key="comment" comment={comment} review={review} />]]
      : [];
  });
  return (
    <Diff
      viewType={isWide ? 'split' : 'unified'}
      diffType={type}
      hunks={hunks}
      tokens={tokens}
      widgets={Object.fromEntries(widgets)}
      renderGutter={({ change, side, renderDefault }) => {
        const place = placeOf(path, change);
        if (!review || side !== place.side) return renderDefault();
        return (
          <button
            type="button"
            className="line-button"
            tabIndex={change === changes[0] ? 0 : -1}
            aria-label={t(`Comment on ${lineName(place)}`, `评论${lineName(place)}`)}
            onClick={() => review.begin(place)}
            onKeyDown={stepThroughLines}
          >
            {place.line}
          </button>
        );
      }}
    >
      {(shown) =>
        shown.flatMap((hunk) => [
          <Decoration key={`above ${hunk.content}`}>{hunk.content}</Decoration>,
          <Hunk key={hunk.content} hunk={hunk} />,
        ])
      }
    </Diff>
  );
}

export function FileLines(props: FileProps) {
  const { id, tree, base, file } = props;
  const query = useApi(
    'getDiff',
    { id, query: { tree, base, path: file.path, old_path: file.old_path ?? undefined } },
    { keepPrevious: true },
  );
  const parts = useMemo(
    () => (query.data?.diff.includes('\n@@') ? parseDiff(query.data.diff, { nearbySequences: 'zip' }) : []),
    [query.data],
  );
  if (!query.data) return <Pending of={query} />;
  return (
    <>
      {parts.map((part) => {
        // What has become another kind of thing comes as two parts: a deletion and an addition.
        const kind = part.type === 'delete' ? file.old_kind : file.kind;
        const key = `${part.oldRevision} ${part.newRevision}`;
        return isPointer(kind) ? (
          <Pointer key={key} kind={kind} part={part} />
        ) : (
          <Part key={key} part={part} {...props} />
        );
      })}
      {parts.length === 0 && <p className="hint">{noLinesText(file)}</p>}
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
