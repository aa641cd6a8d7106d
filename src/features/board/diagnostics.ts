// Why a card needs attention. Nothing is stored: each rule is worked out when the card is read.
import type { Diagnostic, DiagnosticAction } from '../../contract/task.ts';
import type { TaskRecord } from './tasks.ts';

export const isDead = ({ status, archived }: TaskRecord) =>
  status === 'failed' || status === 'cancelled' || (archived && status !== 'completed');

const post = (task: TaskRecord, command: string) => ({ method: 'POST', path: `/api/tasks/${task.id}/${command}` });

function deadDependency(task: TaskRecord, parent: TaskRecord): Diagnostic {
  const fate = parent.archived ? 'was archived unfinished' : parent.status === 'failed' ? 'failed' : 'was cancelled';
  const about = (action: DiagnosticAction['action'], label: string, request: DiagnosticAction['request']) => ({
    action,
    label,
    parent_id: parent.id,
    request,
  });
  return {
    rule: 'dead_dependency',
    severity: 'error',
    message: `It cannot start, because its parent "${parent.spec.title}" ${fate}.`,
    actions: [
      about('retry_parent', 'Retry the parent', post(parent, 'retry')),
      about('drop_link', 'Drop the link', { method: 'DELETE', path: `/api/tasks/${task.id}/after/${parent.id}` }),
      { action: 'archive', label: 'Archive', request: post(task, 'archive') },
    ],
  };
}

export function diagnose(task: TaskRecord, parents: TaskRecord[]): Diagnostic[] {
  if (task.archived || task.status === 'completed' || task.status === 'cancelled') return [];
  return parents.filter(isDead).map((parent) => deadDependency(task, parent));
}
