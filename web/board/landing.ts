import { GitMerge, RefreshCw, Stamp } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import type { Card } from '../../src/contract/card.ts';
import { api } from '../data/api.ts';
import type { MenuItem } from '../ui/menu.tsx';
import { t } from '../ui/preferences.ts';
import { isKept } from '../ui/store.ts';
import { toast, toastProblem, toastRefusals } from '../ui/toast.tsx';
import type { Scope } from './scope.ts';
import { taskHref } from './scope.ts';

// Landing, accepting and updating, as a person asks for them.

export const reviewKey = (taskId: string) => `review.${taskId}`;

export const canLand = ({ archived, landing, is_goal, status }: Card) =>
  !archived && (landing.state === 'possible' || (is_goal && status === 'completed' && landing.mode === 'review'));

function landName({ landing, is_goal }: Card): string {
  if (is_goal) return t('Land the plan', '合入整个计划');
  return landing.mode === 'pr' ? t('Open a pull request', '发起拉取请求') : t('Land', '合入');
}

/** It never throws: a refusal is shown. */
export async function land({ boardId }: Scope, cards: Card[], plans: string[] = []): Promise<void> {
  const commented = cards.find(({ id }) => isKept(reviewKey(id)));
  if (commented) {
    const text = t(
      `#${commented.number} has comments that are not sent. Under Changes, request them or discard them first.`,
      `#${commented.number} 有尚未发送的评论，请先在“改动”中要求修改或放弃。`,
    );
    return toast(text, 'warning', {
      label: t('Show', '查看'),
      run: () => navigate(taskHref(boardId, commented.id, 'changes')),
    });
  }
  try {
    const { queued, refused } = await api.call('landTasks', {
      id: boardId,
      body: { tasks: cards.map(({ id }) => id), plans },
    });
    toastRefusals(refused);
    const others = queued.length - cards.length;
    if (others > 0 && cards.length > 0)
      toast(t('The work that it is built on lands first.', '它所依赖的任务会先合入。'), 'info');
  } catch (error) {
    toastProblem(error);
  }
}

export const bringUpToDate = ({ id }: Card) => api.call('update', { id }).catch(toastProblem);

export function reviewActions(scope: Scope, card: Card): MenuItem[] {
  const { id, archived, status, error, outdated } = card;
  const actions = [
    canLand(card) && { label: landName(card), icon: GitMerge, run: () => land(scope, [card]) },
    outdated.length > 0 && {
      label: t('Bring up to date', '更新到最新'),
      icon: RefreshCw,
      run: () => bringUpToDate(card),
    },
    status === 'failed' &&
      error?.code === 'checks_failed' && {
        label: t('Accept as it is', '按现状接受'),
        icon: Stamp,
        run: () => api.call('accept', { id }).catch(toastProblem),
      },
  ];
  return archived ? [] : actions.filter((action) => action !== false);
}
