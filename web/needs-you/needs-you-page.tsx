import {
  Bell,
  CircleCheck,
  CircleHelp,
  CirclePause,
  type LucideIcon,
  MessagesSquare,
  ShieldQuestionMark,
  SquareKanban,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Card } from '../../src/contract/card.ts';
import type { Chat } from '../../src/contract/chat.ts';
import { taskHref } from '../board/scope.ts';
import { changedTitle, concernsTitle, failureName, waitName } from '../board/words.ts';
import { useAgentName } from '../data/agents.ts';
import { api } from '../data/api.ts';
import { useApi } from '../data/queries.ts';
import { PageHeader } from '../shell/page.tsx';
import { Button } from '../ui/button.tsx';
import { count } from '../ui/format.ts';
import { Markdown, Sentence } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Empty, Pending } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { toastProblem } from '../ui/toast.tsx';
import { headline, ReviewButton, sourceHref } from './approval-dialog.tsx';

const icons = { tool: ShieldQuestionMark, question: CircleHelp, checkpoint: CirclePause, message: Bell };

interface ItemProps {
  icon: LucideIcon;
  tone: string;
  href: string;
  title: string;
  about: string;
  at: string;
  action?: ReactNode;
  children: ReactNode;
}

function Item({ icon: Icon, tone, href, title, about, at, action, children }: ItemProps) {
  return (
    <li className="waiting-item">
      <Icon className="toned" data-tone={tone} aria-hidden />
      <div className="grow">
        <Link href={href} className="clip">
          <strong>{title}</strong>
        </Link>
        <p className="hint">
          {about} · <Ago time={at} />
        </p>
        {children}
      </div>
      {action}
    </li>
  );
}

function troubleOf({ waiting, error }: Pick<Card | Chat, 'waiting' | 'error'>) {
  const text = waiting?.message ?? error?.message ?? '';
  return {
    tone: error && !waiting ? 'error' : 'warning',
    about: waiting ? waitName(waiting) : error ? failureName(error.code) : concernsTitle,
    children: (
      <p className="card-more">
        <Sentence text={text} />
      </p>
    ),
  };
}

export function NeedsYouPage() {
  const query = useApi('needsYou', {});
  const boards = useApi('listBoards', {}).data?.items;
  const nameOf = useAgentName();
  function content() {
    if (!query.data) return <Pending of={query} />;
    const { approvals, tasks, chats } = query.data;
    const unlisted = query.data.count - approvals.length - tasks.length - chats.length;
    if (query.data.count === 0) {
      return (
        <Empty icon={CircleCheck} title={t('Nothing needs you', '没有需要你处理的事项')}>
          {t(
            'Approvals, questions, messages and stuck work from every board and chat gather here.',
            '所有看板和对话中的批准请求、提问、消息和受阻的工作都会汇总到这里。',
          )}
        </Empty>
      );
    }
    return (
      <div className="page-scroll">
        <div className="page-column">
          <ul className="panel">
            {approvals.map((approval) => {
              const { id, kind, text } = approval;
              const dismiss = (
                <Button onClick={() => api.call('dismissMessage', { id }).catch(toastProblem)}>
                  {t('Dismiss', '知道了')}
                </Button>
              );
              return (
                <Item
                  key={id}
                  icon={icons[kind]}
                  tone="info"
                  href={sourceHref(approval)}
                  title={approval.title}
                  about={headline(approval, nameOf(approval.agent_id || null))}
                  at={approval.created_at}
                  action={kind === 'message' ? dismiss : <ReviewButton ownerId={id} />}
                >
                  {kind === 'message' ? (
                    <Markdown text={text} />
                  ) : (
                    <p className={kind === 'tool' ? 'card-more mono' : 'card-more'}>{text.slice(0, 500)}</p>
                  )}
                </Item>
              );
            })}
            {chats.map((chat) => (
              <Item
                key={chat.id}
                icon={MessagesSquare}
                href={`/chats/${chat.id}`}
                title={chat.title}
                at={chat.last_active_at}
                {...troubleOf(chat)}
              />
            ))}
            {tasks.map((task) => {
              const trouble = troubleOf(task);
              const isChanged = task.landing.changed && task.status === 'completed' && !task.error;
              const about = `${boards?.find(({ id }) => id === task.board_id)?.name} #${task.number} · ${isChanged ? changedTitle : trouble.about}`;
              return (
                <Item
                  key={task.id}
                  icon={SquareKanban}
                  href={taskHref(task.board_id, task.id, isChanged ? 'changes' : undefined)}
                  title={task.title}
                  at={task.status_since}
                  {...trouble}
                  about={about}
                />
              );
            })}
          </ul>
          {unlisted > 0 && (
            <p className="hint">
              {t(`${count(unlisted)} more are on their boards.`, `另有 ${count(unlisted)} 项，请到各自的看板查看。`)}
            </p>
          )}
        </div>
      </div>
    );
  }
  return (
    <>
      <PageHeader title={t('Needs you', '需要你处理')} />
      {content()}
    </>
  );
}
