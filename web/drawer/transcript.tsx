// All of a task's attempts as one story: what its agent said and did, and what Muster ran in between.
import { MessagesSquare } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { MusterEvent } from '../../src/contract/events.ts';
import type { Task } from '../../src/contract/task.ts';
import { Doing } from '../board/card-face.tsx';
import { StatusGlyph } from '../board/glyphs.tsx';
import { actionName, failureName } from '../board/words.ts';
import { useHistory, useTranscripts } from '../data/history.ts';
import { drafts } from '../data/live.ts';
import { useApi } from '../data/queries.ts';
import { Fold, OpenFolds } from '../ui/fold.tsx';
import { Markdown, Output, Sentence } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Empty, Pending } from '../ui/states.tsx';
import { useStore } from '../ui/store.ts';
import { VirtualList } from '../ui/virtual-list.tsx';
import { attemptName } from './attempts.tsx';
import { Message, Note } from './message.tsx';
import { exitText, Mark } from './receipt.tsx';

interface Row {
  key: string;
  at: string;
  content: ReactNode;
}

const keyOf = ({ key }: Row) => key;

function eventContent(event: MusterEvent): ReactNode {
  if (event.kind === 'RUN_ENDED' && event.data.error) {
    const { code, message } = event.data.error;
    return (
      <p className="toned plain" data-tone="error">
        <Sentence text={t(message, `${failureName(code)}：${message}`)} />
      </p>
    );
  }
  if (event.kind !== 'COMMAND_FINISHED') return undefined;
  const { purpose, command, exit_code, output } = event.data;
  const summary = (
    <>
      <span className="figure">{purpose === 'check' ? t('Muster checks', 'Muster 检查') : actionName(purpose)}</span>
      <code className="grow clip">{command}</code>
      {exit_code !== 0 && <span className="hint figure">{exitText(exit_code)}</span>}
      <Mark passed={exit_code === 0} />
    </>
  );
  return (
    <Fold id={String(event.id)} summary={summary} startsOpen={purpose === 'run'}>
      <Output fromEnd text={output} />
    </Fold>
  );
}

/** What is being written right now. */
function Live({
  sessionId,
  activity,
  isInTranscript,
}: {
  sessionId: string;
  activity: NonNullable<Task['activity']>;
  isInTranscript: boolean;
}) {
  const draft = useStore(drafts, (all) => all.get(sessionId));
  return (
    <>
      {draft?.kind === 'reply' && <Markdown text={draft.text} />}
      {!isInTranscript && (
        <p className="row muted live-line">
          <StatusGlyph status="running" />
          <span className="clip">
            <Doing activity={activity} />
          </span>
        </p>
      )}
      {draft && draft.kind !== 'reply' && <Output fromEnd text={draft.text} />}
    </>
  );
}

export function TranscriptTab({ task }: { task: Task }) {
  const [folds] = useState(() => new Map<string, boolean>());
  const [attempts, history] = [useApi('listAttempts', { id: task.id }), useHistory(task.id)];
  const sessionIds = [...new Set(attempts.data?.items.map(({ session_id }) => session_id))];
  const queries = useTranscripts(task.id, sessionIds);
  // A later attempt's session that is still on its way must not take the reader's place away.
  if (!attempts.data || !history.data || (queries.length > 0 && !queries[0]?.data))
    return <Pending of={[attempts, history, ...queries].find(({ error }) => error)} />;

  const transcripts = queries.flatMap(({ data }) => data ?? []);
  const latest = transcripts.at(-1);
  const { items } = attempts.data;
  const rows: Row[] = [
    ...(items.length > 1 ? items : []).map(({ number, started_at }) => ({
      key: `attempt ${number}`,
      at: started_at,
      content: <h3 className="divider">{attemptName(number)}</h3>,
    })),
    ...history.data
      .map((event) => ({ key: `event ${event.id}`, at: event.at, content: eventContent(event) }))
      .filter(({ content }) => content),
    ...transcripts.flatMap(({ sessionId, entries }) =>
      entries.map((entry) => ({
        key: `${sessionId} ${entry.seq}`,
        at: entry.at,
        content: (
          <Message sessionId={sessionId} entry={entry} isLive={!!task.activity && sessionId === latest?.sessionId} />
        ),
      })),
    ),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));

  const isInCall = latest?.entries.at(-1)?.calls.some(({ state }) => state === 'started') ?? false;
  // One row that is always last, so that a reader at the end stays there as it changes.
  const tail = (
    <>
      {latest && task.activity && (
        <Live sessionId={latest.sessionId} activity={task.activity} isInTranscript={isInCall} />
      )}
      {[...new Set(latest?.queued)].map((text) => (
        <Note key={text} text={text} />
      ))}
    </>
  );
  if (rows.length === 0 && !task.activity) {
    return (
      <Empty icon={MessagesSquare} title={t('Nothing has happened yet', '还没有任何记录')}>
        {t('Once it runs, you can follow every step here.', '任务运行后，可以在这里查看每一步。')}
      </Empty>
    );
  }
  return (
    <OpenFolds value={folds}>
      <VirtualList
        className="story"
        followsEnd
        label={t('Transcript', '对话记录')}
        items={[...rows, { key: `tail ${rows.length}`, at: '', content: tail }]}
        keyOf={keyOf}
        rowHeight={28}
        padding={12}
      >
        {({ content }) => content}
      </VirtualList>
    </OpenFolds>
  );
}
