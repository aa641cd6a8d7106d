// All of a task's attempts as one story: what its agent said and did, and what Muster ran in between.

import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MusterEvent } from '../../src/contract/events.ts';
import { editedByHandText } from '../../src/contract/receipt.ts';
import { isStarted, type Task } from '../../src/contract/task.ts';
import { PicturesUnseen } from '../attachments/unseen.tsx';
import { actionName } from '../board/words.ts';
import { type Row, Story } from '../conversation/story.tsx';
import { useHistory, useTranscripts } from '../data/history.ts';
import { people } from '../data/people.ts';
import { useApi } from '../data/queries.ts';
import { Rewound, useRewinding } from '../rewind/rewinding.tsx';
import { lowBudgetText } from '../spend/raise-limit.tsx';
import { Fold } from '../ui/fold.tsx';
import { CommandName, isStandIn } from '../ui/hidden-checks.tsx';
import { Mark } from '../ui/mark.tsx';
import { Output, Sentence } from '../ui/markdown.tsx';
import { shown, t } from '../ui/preferences.ts';
import { Empty, Pending } from '../ui/states.tsx';
import { attemptName } from './attempts.tsx';
import { exitText } from './ending.ts';
import { Verdicts } from './receipt.tsx';

const checkNames: Record<string, string> = {
  check: t('Muster checks', 'Muster 检查'),
  landing: t('Check on the merged tree', '在合并结果上检查'),
};

/** The ids of the runs of checks that had just failed. Muster blames nothing for one failure. */
function secondRunsIn(history: MusterEvent[]): Set<number> {
  const [again, failed] = [new Set<number>(), new Set<string>()];
  for (const event of history.filter(({ actor }) => !actor)) {
    if (event.kind === 'VERIFIED' || event.kind === 'RUN_ENDED' || event.kind === 'WORK_QUESTIONED') failed.clear();
    if (event.kind !== 'COMMAND_FINISHED' || event.data.purpose !== 'check') continue;
    if (failed.has(event.data.command)) again.add(event.id);
    if (event.data.exit_code !== 0) failed.add(event.data.command);
  }
  return again;
}

function eventContent(event: MusterEvent, { checks }: Task, isSecondRun: boolean): ReactNode {
  if (event.actor) return undefined;
  if (event.kind === 'PICTURES_UNSEEN') return <PicturesUnseen message={event.data.message} />;
  if (event.kind === 'REWOUND') return <Rewound gitRef={event.data.ref} />;
  if (event.kind === 'EDITED_BY_HAND')
    return (
      <p className="muted plain">
        {shown(editedByHandText(event.data.files, people().isTeam && event.user ? [event.user] : []))}
      </p>
    );
  if (event.kind === 'BUDGET_LOW')
    return (
      <p className="toned" data-tone="warning">
        {lowBudgetText(event.data)}
      </p>
    );
  if (event.kind === 'VERIFIED') return event.data.verdicts.length > 0 && <Verdicts verdicts={event.data.verdicts} />;
  if (event.kind === 'RUN_ENDED' && event.data.error) {
    const { message } = event.data.error;
    return (
      <p className="toned plain" data-tone="error">
        <Sentence text={message} />
      </p>
    );
  }
  // A proof's commands are meant to fail. The receipt says what came of them.
  if (event.kind !== 'COMMAND_FINISHED' || event.data.purpose === 'proof') return undefined;
  const { purpose, command, exit_code, output } = event.data;
  const summary = (
    <>
      <span className="figure">
        {isSecondRun ? t('Again, to be sure', '再次运行以确认') : (checkNames[purpose] ?? actionName(purpose))}
      </span>
      <CommandName command={command} checks={checks} />
      {exit_code !== 0 && <span className="hint figure">{exitText(exit_code)}</span>}
      <Mark passed={exit_code === 0} />
    </>
  );
  return (
    <Fold id={String(event.id)} summary={summary} startsOpen={purpose === 'run'}>
      {isStandIn(command) ? (
        <p className="hint">
          {t('Its output is only in the receipt, under Attempts.', '它的输出只在“尝试”的回执中。')}
        </p>
      ) : (
        <Output fromEnd text={output} />
      )}
    </Fold>
  );
}

export function TranscriptTab({ task }: { task: Task }) {
  const [attempts, history] = [useApi('listAttempts', { id: task.id }), useHistory(task.id)];
  const queries = useTranscripts(task.id, [...new Set(attempts.data?.items.flatMap(({ session_ids }) => session_ids))]);
  const { transcripts, frameMessage, frameRow } = useRewinding(
    task,
    queries.flatMap(({ data }) => data ?? []),
    history.data ?? [],
  );
  // A later attempt's session that is still on its way must not take the reader's place away.
  if (!attempts.data || !history.data || (queries.length > 0 && !queries[0]?.data))
    return <Pending of={[attempts, history, ...queries].find(({ error }) => error)} />;

  const { items } = attempts.data;
  const secondRuns = secondRunsIn(history.data);
  const otherRows: Row[] = [
    ...(items.length > 1 ? items : []).map(({ number, started_at }) => ({
      key: `attempt ${number}`,
      at: started_at,
      content: <h3 className="divider">{attemptName(number)}</h3>,
    })),
    ...history.data
      .map((event) => ({
        key: `event ${event.id}`,
        at: event.at,
        content: eventContent(event, task, secondRuns.has(event.id)),
      }))
      .filter(({ content }) => content),
  ];
  if (otherRows.length === 0 && !task.activity && transcripts.every(({ entries }) => entries.length === 0)) {
    return (
      <Empty icon={MessagesSquare} title={t('Nothing has happened yet', '还没有任何记录')}>
        {t('Once it runs, you can follow every step here.', '任务运行后，可以在这里查看每一步。')}
      </Empty>
    );
  }
  return (
    <Story
      transcripts={transcripts}
      activity={task.activity}
      isLive={isStarted(task.status)}
      otherRows={otherRows.map(frameRow)}
      frame={frameMessage}
    />
  );
}
