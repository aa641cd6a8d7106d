// A conversation from top to bottom, for a task's drawer and for a chat.
import './conversation.css';
import { type ReactNode, useState } from 'react';
import type { Activity } from '../../src/contract/task.ts';
import { Doing } from '../board/card-face.tsx';
import { StatusGlyph } from '../board/glyphs.tsx';
import type { Transcript } from '../data/history.ts';
import { drafts } from '../data/live.ts';
import { OpenFolds } from '../ui/fold.tsx';
import { Markdown, Output } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { useStore } from '../ui/store.ts';
import { VirtualList } from '../ui/virtual-list.tsx';
import { Message, Note, speaker } from './message.tsx';

export interface Row {
  key: string;
  at: string;
  content: ReactNode;
}

const keyOf = ({ key }: Row) => key;

/** What is being written right now. */
function Live({ transcript: { sessionId, entries }, activity }: { transcript: Transcript; activity: Activity }) {
  const draft = useStore(drafts, (all) => all.get(sessionId));
  const isInTranscript = entries.at(-1)?.calls.some(({ state }) => state === 'started');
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

interface Props {
  transcripts: Transcript[];
  activity: Activity | null;
  /** Whether the last session has a run that has not ended. */
  isLive: boolean;
  /** They go between the messages, by their times. */
  otherRows?: Row[];
  footer?: ReactNode;
}

export function Story({ transcripts, activity, isLive, otherRows = [], footer }: Props) {
  const [folds] = useState(() => new Map<string, boolean>());
  const latest = transcripts.at(-1);
  const messages = transcripts.flatMap(({ sessionId, entries }) =>
    entries.map((entry) => ({
      key: `${sessionId} ${entry.seq}`,
      at: entry.at,
      content: <Message sessionId={sessionId} entry={entry} isLive={isLive && sessionId === latest?.sessionId} />,
    })),
  );
  const rows = [...otherRows, ...messages].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  // One row that is always last, so that a reader at the end stays there as it changes.
  const tail = (
    <>
      {latest && activity && <Live transcript={latest} activity={activity} />}
      {latest?.queued.map((mail, index) => (
        <Note key={index} label={speaker(mail)} text={mail.text} />
      ))}
      {footer}
    </>
  );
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
