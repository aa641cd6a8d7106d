import { Hourglass, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Card } from '../../src/contract/card.ts';
import type { Task, Waiting, WaitReason } from '../../src/contract/task.ts';
import { AgentPicker } from '../agents/pickers.tsx';
import { CardState } from '../board/card-face.tsx';
import { Diagnostics } from '../board/diagnostics.tsx';
import { bringUpToDate } from '../board/landing.ts';
import { taskHref, useScope } from '../board/scope.ts';
import { failureName, waitName } from '../board/words.ts';
import { useAgents } from '../data/agents.ts';
import { api } from '../data/api.ts';
import { changeTask } from '../data/change-task.ts';
import { ReviewButton } from '../needs-you/approval-dialog.tsx';
import { exhaustionOf, exhaustionText, RaiseLimit } from '../spend/raise-limit.tsx';
import { Button } from '../ui/button.tsx';
import { Sentence } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';
import { Until } from '../ui/time.tsx';
import { toastProblem } from '../ui/toast.tsx';
import { Concerns } from './receipt.tsx';

function Wait({ task, waiting }: { task: Task; waiting: Waiting }) {
  const { reason, cause, message, until } = waiting;
  const agent = useAgents().find(({ id }) => id === task.agent);
  const isAgentGone = !agent && task.agent;
  const exhaustion = exhaustionOf(task.error);
  const raise = (budget: Record<string, number>) =>
    exhaustion?.scope === 'board'
      ? api.call('changeBoard', { id: task.board_id, body: budget })
      : exhaustion?.scope === 'plan'
        ? api.call('changePlan', { id: task.plan_id ?? '', body: { budget } })
        : changeTask(task, { budget });
  const remedies: Partial<Record<WaitReason, ReactNode>> = {
    approval: <ReviewButton ownerId={task.id} />,
    question: <ReviewButton ownerId={task.id} />,
    setup: isAgentGone ? (
      <AgentPicker value={isAgentGone} onChange={(agent) => changeTask(task, { agent }).catch(toastProblem)} />
    ) : agent && (agent.acp || waiting.message.includes('MCP server')) ? (
      <Link className="button" href={`/agents/${agent.id}/${agent.acp ? 'model' : 'capabilities'}`}>
        {t('The agent’s settings', '智能体设置')}
      </Link>
    ) : (
      <Link className="button" href="/settings/providers">
        {t('Provider settings', '模型服务设置')}
      </Link>
    ),
    budget: exhaustion && <RaiseLimit exhaustion={exhaustion} raise={raise} />,
  };
  const title = (
    <>
      {waitName(waiting)} {until && <Until time={until} />}
    </>
  );
  return (
    <Notice
      tone={until ? 'info' : 'warning'}
      icon={until ? Hourglass : undefined}
      title={title}
      actions={cause !== 'cannot_land' && cause !== 'verifier_inconclusive' && remedies[reason]}
    >
      {exhaustion ? exhaustionText(exhaustion) : message}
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
  const changes = (
    <Link className="button" replace href={taskHref(task.board_id, task.id, 'changes')}>
      {t('See the changes', '查看改动')}
    </Link>
  );
  const outdated = useScope()
    .cards.parentsOf({ after: card.outdated })
    .map(({ number }) => `#${number}`)
    .join(', ');
  return (
    <>
      <Concerns concerns={task.concerns} actions={changes} />
      {waiting && waiting.reason !== 'dependency' && !card.activity ? (
        <Wait task={task} waiting={waiting} />
      ) : status === 'failed' && error ? (
        <Notice tone="error" title={task.is_goal ? t('Goal not met', '目标未达成') : failureName(error.code)}>
          <Sentence text={error.message} /> {!!error.output && attempts}
        </Notice>
      ) : (
        status !== 'triage' && status !== 'cancelled' && <CardState card={{ ...card, has_concerns: false }} />
      )}
      {outdated && !card.archived && (
        <Notice
          tone="warning"
          icon={RefreshCw}
          title={t('Outdated', '已过时')}
          actions={<Button onClick={() => bringUpToDate(card)}>{t('Bring up to date', '更新到最新')}</Button>}
        >
          {t(`It was built on an earlier result of ${outdated}.`, `它基于 ${outdated} 较早的结果。`)}
        </Notice>
      )}
      <Diagnostics card={card} />
    </>
  );
}
