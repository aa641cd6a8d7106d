import { Hourglass } from 'lucide-react';
import { Link } from 'wouter';
import type { Card } from '../../src/contract/card.ts';
import type { Task } from '../../src/contract/task.ts';
import { CardState } from '../board/card-face.tsx';
import { Diagnostics } from '../board/diagnostics.tsx';
import { taskHref } from '../board/scope.ts';
import { failureName, waitNames } from '../board/words.ts';
import { changeTask } from '../data/change-task.ts';
import { useApi } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Sentence } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';
import { Until } from '../ui/time.tsx';
import { toastProblem } from '../ui/toast.tsx';

function Wait({ task, waiting: { reason, message, until } }: { task: Task; waiting: NonNullable<Task['waiting']> }) {
  const hasNoModel = useApi('status', {}).data?.default_model === null && task.agent && !task.model;
  const steps = task.budget.max_agent_iterations * 2;
  const remedies = {
    setup: (
      <Link className="button" href="/settings/providers">
        {t('Provider settings', '模型服务设置')}
      </Link>
    ),
    budget: (
      <Button onClick={() => changeTask(task, { budget: { max_agent_iterations: steps } }).catch(toastProblem)}>
        {t(`Allow ${steps} steps`, `允许 ${steps} 步`)}
      </Button>
    ),
  };
  const title = (
    <>
      {waitNames[reason]} {until && <Until time={until} />}
    </>
  );
  return (
    <Notice
      tone={until ? 'info' : 'warning'}
      icon={until ? Hourglass : undefined}
      title={title}
      actions={(reason === 'setup' || reason === 'budget') && remedies[reason]}
    >
      {reason === 'setup' && hasNoModel
        ? t('No model is connected. The task goes on as soon as one is.', '尚未连接模型。连接后任务会立即继续。')
        : message}
    </Notice>
  );
}

/** Where the task stands, and what a person can do about it. */
export function Situation({ task, card }: { task: Task; card: Card }) {
  const { waiting, error, status } = task;
  const attempts = (
    <Link className="link" replace href={taskHref(task.board_id, task.id, 'attempts')}>
      {t('See the output', '查看输出')}
    </Link>
  );
  return (
    <>
      {waiting && waiting.reason !== 'dependency' && !card.activity ? (
        <Wait task={task} waiting={waiting} />
      ) : status === 'failed' && error ? (
        <Notice tone="error" title={failureName(error.code)}>
          <Sentence text={error.message} /> {!!error.output && attempts}
        </Notice>
      ) : (
        status !== 'triage' && status !== 'cancelled' && <CardState card={card} />
      )}
      <Diagnostics card={card} />
    </>
  );
}
