import { Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { Proposal } from '../../src/contract/pipeline.ts';
import { hasSpent } from '../../src/contract/task.ts';
import { Doing } from '../board/card-face.tsx';
import { StatusGlyph } from '../board/glyphs.tsx';
import { waitName } from '../board/words.ts';
import { api } from '../data/api.ts';
import { closeDialog } from '../ui/dialog.tsx';
import { spentInFull } from '../ui/format.ts';
import { Sentence } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';
import { toastProblem } from '../ui/toast.tsx';
// An agent's proposal, while it is being made.

export const wizardHref = (boardId: string, proposalId?: string) =>
  `/boards/${boardId}/new-pipeline${proposalId ? `?proposal=${proposalId}` : ''}`;

export const dismissProposal = (id: string) => api.call('dismissProposal', { id }).catch(toastProblem);

export async function decompose(boardId: string, wish: { task?: string; text?: string }): Promise<void> {
  navigate(wizardHref(boardId, (await api.call('propose', { id: boardId, body: { kind: 'plan', ...wish } })).id));
}

export function ProposalState({ proposal, actions }: { proposal: Proposal; actions: ReactNode }) {
  const { state, activity, waiting, error, spent, notes } = proposal;
  const cost = hasSpent(spent) && <span className="hint figure"> {spentInFull(spent)}</span>;
  if (state === 'ready')
    return (
      <Notice
        tone="info"
        icon={Sparkles}
        title={
          <>
            {t('Proposed by an agent. Review it first.', '由智能体提出，请先审阅。')}
            {cost}
          </>
        }
        actions={actions}
      >
        {notes}
      </Notice>
    );
  if (state === 'failed' || state === 'stopped')
    return (
      <Notice
        tone="error"
        role="alert"
        title={
          <>
            {t('No proposal was made', '未能给出方案')}
            {cost}
          </>
        }
        actions={actions}
      >
        {error && <Sentence text={error.message} />}
      </Notice>
    );
  if (waiting) {
    const remedy = waiting.reason === 'setup' && (
      <Link className="button" href="/settings/providers" onClick={closeDialog}>
        {t('Provider settings', '模型服务设置')}
      </Link>
    );
    return (
      <Notice
        tone="warning"
        title={waitName(waiting)}
        actions={
          <>
            {remedy}
            {actions}
          </>
        }
      >
        {waiting.message}
      </Notice>
    );
  }
  return (
    <Notice
      tone="info"
      role="status"
      icon={Sparkles}
      title={
        <>
          {t('An agent is reading the project…', '智能体正在阅读项目…')}
          {cost}
        </>
      }
      actions={actions}
    >
      <span className="row">
        <StatusGlyph status={activity ? 'running' : 'ready'} />
        <span className="clip">{activity ? <Doing activity={activity} /> : t('Waits for a slot', '等待空闲槽位')}</span>
      </span>
    </Notice>
  );
}
