import { Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Card } from '../../src/contract/card.ts';
import type { Task, WaitReason } from '../../src/contract/task.ts';
import { AgentPicker } from '../agents/pickers.tsx';
import { CardState } from '../board/card-face.tsx';
import { Diagnostics } from '../board/diagnostics.tsx';
import { taskHref } from '../board/scope.ts';
import { failureName, waitNames } from '../board/words.ts';
import { useAgents } from '../data/agents.ts';
import { changeTask } from '../data/change-task.ts';
import { ReviewButton } from '../needs-you/approval-dialog.tsx';
import { Button } from '../ui/button.tsx';
import { Sentence } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';
import { Until } from '../ui/time.tsx';
import { toastProblem } from '../ui/toast.tsx';

function Wait({ task, waiting: { reason, message, until } }: { task: Task; waiting: NonNullable<Task['waiting']> }) {
  const isAgentGone = !useAgents().some(({ id }) => id === task.agent) && task.agent;
  const steps = task.budget.max_agent_iterations * 2;
  const remedies: Partial<Record<WaitReason, ReactNode>> = {
    approval: <ReviewButton ownerId={task.id} />,
    question: <ReviewButton ownerId={task.id} />,
    setup: isAgentGone ? (
      <AgentPicker value={isAgentGone} onChange={(agent) => changeTask(task, { agent }).catch(toastProblem)} />
    ) : (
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
      actions={remedies[reason]}
    >
      {message}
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
