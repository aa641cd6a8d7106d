import './chats.css';
import { useQuery } from '@tanstack/react-query';
import { ArrowLeft, MessagesSquare, SquarePen } from 'lucide-react';
import { useRef, useState } from 'react';
import { Link, useSearchParams } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { Chat } from '../../src/contract/chat.ts';
import { AgentPicker } from '../agents/pickers.tsx';
import { StatusGlyph } from '../board/glyphs.tsx';
import { MessageBox } from '../conversation/message-box.tsx';
import { useAgentName, useAgents } from '../data/agents.ts';
import { api } from '../data/api.ts';
import { keyOf } from '../data/queries.ts';
import { PageHeader } from '../shell/page.tsx';
import { classes } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { Empty, Pending } from '../ui/states.tsx';
import { Age } from '../ui/time.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { Conversation, originText } from './conversation.tsx';

const marks = {
  running: 'running',
  queued: 'ready',
  waiting: 'blocked',
  failed: 'failed',
  stopped: undefined,
  idle: undefined,
} as const;
const idOf = ({ id }: Chat) => id;

function ChatList({ agent, openId, search }: { agent: string; openId: string | undefined; search: string }) {
  const input = { query: { agent: agent || undefined } };
  const chats = useQuery({ queryKey: keyOf('listChats', input), queryFn: () => api.all('listChats', input) });
  const nameOf = useAgentName();
  if (!chats.data) return <Pending of={chats} />;
  if (chats.data.length === 0) return <p className="hint no-chats">{t('No chats yet.', '还没有对话。')}</p>;
  return (
    <VirtualList label={t('Chats', '对话')} items={chats.data} keyOf={idOf} rowHeight={54} padding={4}>
      {({ id, title, agent_id, origin, state, last_active_at }) => (
        <Link className="chat-link" href={`/chats/${id}${search}`} aria-current={id === openId ? 'page' : undefined}>
          <span className="row">
            <strong className="grow clip">{title}</strong>
            {marks[state] && <StatusGlyph status={marks[state]} />}
          </span>
          <span className="row hint">
            <span className="grow clip">
              {[nameOf(agent_id), origin && originText(origin)].filter(Boolean).join(' · ')}
            </span>
            <Age time={last_active_at} />
          </span>
        </Link>
      )}
    </VirtualList>
  );
}

function NewChat({ suggested, search }: { suggested: string; search: string }) {
  const agents = useAgents();
  const [agent, setAgent] = useState(suggested);
  const made = useRef('');
  async function send(text: string) {
    made.current = (await api.call('createChat', { body: { text, agent: agent || undefined } })).id;
  }
  return (
    <>
      <Link className="button quiet back start" href={`/chats${search}`}>
        <ArrowLeft aria-hidden /> {t('All chats', '全部对话')}
      </Link>
      <Empty
        icon={MessagesSquare}
        title={t('New chat', '新对话')}
        action={
          agents.length > 1 && (
            <AgentPicker
              blank={t('Whoever I mention, or the default', '我提及的智能体，或默认智能体')}
              value={agent}
              onChange={setAgent}
            />
          )
        }
      >
        {t(
          'An agent can answer, work in its own folder, and write tasks for your boards. Begin with /goal to have Muster check that it gets there.',
          '智能体可以回答问题、在自己的文件夹中工作，也可以为看板创建任务。以 /goal 开头，Muster 会检查目标是否达成。',
        )}
      </Empty>
      <MessageBox
        takesFocus
        draftKey="new-chat"
        label={t('Message', '消息')}
        placeholder={t('Write a message. @ mentions an agent', '输入消息，用 @ 提及智能体')}
        mentionable={agents}
        send={send}
        onSent={() => navigate(`/chats/${made.current}${search}`)}
      />
    </>
  );
}

/** On a phone the list and the conversation are two pages. `id` is "new" for a chat that is yet to begin. */
export function ChatsPage({ id }: { id: string | undefined }) {
  const [params, setParams] = useSearchParams();
  const agent = params.get('agent') ?? '';
  const search = agent ? `?${params}` : '';
  const hasChoice = useAgents().length > 1 || !!agent;
  return (
    <div className={classes('chats', id && 'in-one')}>
      <div className="chat-list">
        <PageHeader title={t('Chats', '对话')}>
          <span className="grow" />
          <Link className="button" href={`/chats/new${search}`}>
            <SquarePen aria-hidden /> {t('New chat', '新对话')}
          </Link>
        </PageHeader>
        {hasChoice && (
          <AgentPicker
            blank={t('All agents', '全部智能体')}
            value={agent}
            onChange={(agent) => setParams(agent ? { agent } : {})}
          />
        )}
        <ChatList agent={agent} openId={id} search={search} />
      </div>
      <div className="chat">
        {id && id !== 'new' ? (
          <Conversation key={id} id={id} back={`/chats${search}`} />
        ) : (
          <NewChat key={agent} suggested={agent} search={search} />
        )}
      </div>
    </div>
  );
}
