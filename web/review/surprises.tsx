// What would land, or stand in its way, that the task's receipt does not tell of.
import { GitMerge, History, Layers, PencilLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ResultOf } from '../../src/contract/api.ts';
import type { Task } from '../../src/contract/task.ts';
import { taskHref } from '../board/scope.ts';
import { changedTitle } from '../board/words.ts';
import { closeDialog } from '../ui/dialog.tsx';
import { count, plural } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';

const MOST_NAMED = 20;

type Facts = Pick<ResultOf<'listChanges'>, 'edited' | 'includes' | 'conflicts'>;

export const hasSurprises = ({ landing }: Task, { edited, includes, conflicts }: Facts) =>
  edited || includes.length > 0 || conflicts.length > 0 || !!landing.approved_commit;

function Names({ children }: { children: ReactNode[] }) {
  const more = children.length - MOST_NAMED;
  return (
    <>
      {children.slice(0, MOST_NAMED).flatMap((name, index) => (index > 0 ? [t(', ', '、'), name] : [name]))}
      {more > 0 && t(` and ${count(more)} more`, `，另有 ${count(more)} 个`)}
    </>
  );
}

export function ChangedSinceApproval({ actions }: { actions?: ReactNode }) {
  return (
    <Notice tone="warning" icon={History} title={changedTitle} actions={actions}>
      {t('It has not landed, and waits for another look.', '它尚未合入，等待你再次审阅。')}
    </Notice>
  );
}

/** `checkNow` is the button beside a person's edits. */
export function Surprises({ task, changes, checkNow }: { task: Task; changes: Facts; checkNow?: ReactNode }) {
  const { edited, includes, conflicts } = changes;
  const { target } = task.landing;
  return (
    <>
      {edited && (
        <Notice tone="warning" icon={PencilLine} title={t('Edited by hand', '有手动修改')} actions={checkNow}>
          {t(
            'The changes include a person’s edits on the branch or in the folder. Those are not checked yet, and will be before they land.',
            '改动中包含有人在分支上或文件夹中做的修改。这些修改尚未检查，合入前会先检查。',
          )}
          {includes.length > 0 && t(' They may be in a task that lands with it.', '它们也可能位于一并合入的任务中。')}
        </Notice>
      )}
      {includes.length > 0 && (
        <Notice
          tone="info"
          icon={Layers}
          title={t(
            `Landing it also lands the work of ${plural(includes.length, 'other task')}`,
            `合入它会一并合入另外 ${count(includes.length)} 个任务的成果`,
          )}
        >
          <Names>
            {includes.map(({ id, number, title }) => (
              <Link key={id} className="link" href={taskHref(task.board_id, id)} onClick={closeDialog}>
                #{number} {title}
              </Link>
            ))}
          </Names>
        </Notice>
      )}
      {conflicts.length > 0 && (
        <Notice tone="warning" icon={GitMerge} title={t(`It conflicts with ${target}`, `它与 ${target} 存在冲突`)}>
          <Names>
            {conflicts.map((path) => (
              <code key={path}>{path}</code>
            ))}
          </Names>
          <p>
            {task.agent
              ? t('Landing sends it back to its agent, to resolve that.', '合入时会退回给智能体解决冲突。')
              : t('Landing runs its command again, on the new target.', '合入时会在最新的目标分支上重新运行它的命令。')}
          </p>
        </Notice>
      )}
    </>
  );
}
