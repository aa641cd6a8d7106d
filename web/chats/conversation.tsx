import { ArrowLeft, RotateCcw, Trash2 } from 'lucide-react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { Chat, Origin } from '../../src/contract/chat.ts';
import { MusterError } from '../../src/contract/errors.ts';
import { hasSpent } from '../../src/contract/task.ts';
import { failureName, waitName } from '../board/words.ts';
import { MessageBox } from '../conversation/message-box.tsx';
import { Story } from '../conversation/story.tsx';
import { useAgentName, useAgents } from '../data/agents.ts';
import { api } from '../data/api.ts';
import { useTranscripts } from '../data/history.ts';
import { useApi } from '../data/queries.ts';
import { ReviewButton } from '../needs-you/approval-dialog.tsx';
import { SubAgentTree, useSubAgents } from '../sub-agents/tree.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Confirmation } from '../ui/confirmation.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { Fold } from '../ui/fold.tsx';
import { spentInFull } from '../ui/format.ts';
import { Sentence } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';
import { Pending } from '../ui/states.tsx';
import { WaitTimes } from '../ui/time.tsx';
import { toastProblem } from '../ui/toast.tsx';
import { GoalBanner } from './goal.tsx';

export const originText = ({ channel, peer, group }: Origin) => `${channel} / ${group ?? peer}`;

/** How the latest turn stands, when it is not simply under way. */
function Turn({ chat: { id, agent_id, state, waiting, error, goal } }: { chat: Chat }) {
  const retry = (tone?: 'quiet') => (
    <Button tone={tone} icon={RotateCcw} onClick={() => api.call('retryChat', { id }).catch(toastProblem)}>
      {t('Retry', '重试')}
    </Button>
  );
  if (waiting) {
    const { reason, message, until } = waiting;
    const settings = (reason === 'setup' || reason === 'budget') && (
      <Link className="button" href={`/agents/${agent_id}/model`}>
        {t('The agent’s settings', '智能体设置')}
      </Link>
    );
    const actions =
      reason === 'approval' || reason === 'question' ? (
        <ReviewButton ownerId={id} />
      ) : (
        <>
          {settings}
          {reason !== 'budget' && retry()}
        </>
      );
    return (
      <Notice
        tone={until ? 'info' : 'warning'}
        title={
          <>
            {waitName(waiting)} <WaitTimes {...waiting} />
          </>
        }
        actions={actions}
      >
        {reason !== 'question' && message}
      </Notice>
    );
  }
  if (error)
    return (
      <Notice tone="error" title={failureName(error.code)} actions={retry()}>
        {error.message}
      </Notice>
    );
  if (state === 'idle' && goal?.verification && !goal.met)
    return (
      <Notice tone="error" title={t('Goal not met', '目标未达成')} actions={retry()}>
        <Sentence text={goal.verification.reason} />
      </Notice>
    );
  if (state === 'queued') return <p className="muted">{t('Waits for a slot…', '等待空闲槽位…')}</p>;
  return (
    state !== 'running' && (
      <p className="row muted turn-end">
        {retry('quiet')} {state === 'stopped' && t('Stopped', '已停止')}
      </p>
    )
  );
}

export function Conversation({ id, back }: { id: string; back: string }) {
  const query = useApi('getChat', { id });
  const [transcript] = useTranscripts(id, [id]);
  const [agents, nameOf] = [useAgents(), useAgentName()];
  // What is shown stays while the connection is lost, but not once the chat has been deleted.
  const chat = query.error instanceof MusterError ? undefined : query.data;
  const subAgents = useSubAgents('chatSubAgents', id);
  const isLive = chat?.state === 'running' || chat?.state === 'queued' || chat?.state === 'waiting';
  const deletion = (
    <Confirmation
      title={t('Delete this chat?', '删除这个对话？')}
      action={t('Delete', '删除')}
      run={() => api.call('deleteChat', { id }).then(() => navigate(back))}
    >
      <p>
        {t(
          'Its messages cannot be brought back. Files in the agent’s workspace stay.',
          '消息删除后无法恢复。智能体工作区中的文件会保留。',
        )}
      </p>
    </Confirmation>
  );
  return (
    <>
      <header className="page-header">
        <Link className="button quiet square back" href={back} aria-label={t('All chats', '全部对话')}>
          <ArrowLeft aria-hidden />
        </Link>
        {chat && (
          <>
            <h2 className="clip">{chat.title}</h2>
            <Link className="tag" href={`/agents/${chat.agent_id}`}>
              {nameOf(chat.agent_id)}
            </Link>
            <span className="grow clip hint">{chat.origin && originText(chat.origin)}</span>
            {hasSpent(chat.spent) && <span className="hint figure">{spentInFull(chat.spent)}</span>}
            <IconButton icon={Trash2} label={t('Delete the chat', '删除对话')} onClick={() => openDialog(deletion)} />
          </>
        )}
      </header>
      {chat?.goal && <GoalBanner chatId={id} goal={chat.goal} />}
      {chat && subAgents.length > 0 && (
        <section className="chat-goal" aria-label={t('Sub-agents', '子智能体')}>
          <Fold
            startsOpen={chat.live_sub_agents > 0}
            summary={
              <>
                <strong>{t('Sub-agents', '子智能体')}</strong>
                {chat.live_sub_agents === 0
                  ? subAgents.length
                  : t(
                      `${chat.live_sub_agents} of ${subAgents.length} at work`,
                      `${chat.live_sub_agents} / ${subAgents.length} 个在工作`,
                    )}
              </>
            }
          >
            <SubAgentTree route="chatSubAgents" ownerId={id} isOpen />
          </Fold>
        </section>
      )}
      {chat && transcript?.data ? (
        <Story transcripts={[transcript.data]} activity={chat.activity} isLive={isLive} footer={<Turn chat={chat} />} />
      ) : (
        <Pending of={query.error ? query : transcript} />
      )}
      <MessageBox
        takesFocus
        draftKey={`chat.${id}`}
        label={t('Message', '消息')}
        placeholder={t('Write a message. @ mentions an agent', '输入消息，用 @ 提及智能体')}
        mentionable={agents}
        send={(text) => api.call('sendToChat', { id, body: { text } })}
        onStop={(isLive || !!chat?.live_sub_agents) && (() => api.call('stopChat', { id }).catch(toastProblem))}
      />
    </>
  );
}
