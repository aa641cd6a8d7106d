import type { MusterEvent } from '../../contract/events.ts';
import type { NoticeKind } from '../../contract/notices.ts';
import { noticeOf } from '../../contract/notices.ts';
import type { Reader } from '../../platform/db/database.ts';
import type { EventLog } from '../../platform/events/event-log.ts';
import { getTask } from '../tasks/tasks.ts';
// A notice with what it is about.

export interface News {
  kind: NoticeKind;
  text: string;
  task: { id: string; board_id: string; number: number; key: string; title: string } | null;
  /** For a completed task: whether Muster ran checks on it. */
  checked?: boolean;
  approval_id: string | null;
}

export async function newsOf(reader: Reader, event: MusterEvent): Promise<News | undefined> {
  const notice = noticeOf(event);
  if (!notice) return undefined;
  const task = event.task_id ? await getTask(reader, event.task_id) : undefined;
  const outcome = { failed: task?.state.error?.message, completed: task?.state.result, needs_person: notice.text }[
    notice.kind
  ];
  return {
    kind: notice.kind,
    text: (outcome ?? '').slice(0, 2000).toWellFormed(),
    task: task
      ? { id: task.id, board_id: task.boardId, number: task.number, key: task.key, title: task.spec.title }
      : null,
    checked: notice.kind === 'completed' ? !!task?.state.verification?.passed : undefined,
    approval_id: event.kind === 'APPROVAL_REQUESTED' ? event.data.approval_id : null,
  };
}

export function headlineOf({ kind, task, checked }: News): string {
  const happened = {
    needs_person: 'needs you',
    failed: 'failed',
    completed: checked ? 'is completed, and its checks passed' : 'is completed, unchecked',
  }[kind];
  return `${task ? `#${task.number} ${task.title}` : 'A chat'} ${happened}.`;
}

/** What waits for a person tries again at each start and each change of the settings. Meeting the same obstacle is no news. */
export async function isRepeat(events: EventLog, reader: Reader, event: MusterEvent): Promise<boolean> {
  const obstacleOf = ({ kind, data }: MusterEvent) =>
    kind === 'RUN_PARKED' || (kind === 'STATUS_CHANGED' && data.to === 'blocked') ? data.message : undefined;
  if (!obstacleOf(event)) return false;
  const subject = event.task_id ? { taskId: event.task_id } : { sessionIds: [event.session_id ?? ''] };
  const kinds = [event.kind, 'UNBLOCKED', 'MESSAGE_RECEIVED', 'TOOL_FINISHED', 'RUN_ENDED'];
  const earlier = await events.list(reader, { ...subject, kinds, after: event.id, newestFirst: true, limit: 20 });
  const last = earlier.find((each) => each.kind !== event.kind || obstacleOf(each));
  return !!last && obstacleOf(last) === obstacleOf(event);
}
