import {
  Archive,
  ArchiveRestore,
  BadgeCheck,
  Bell,
  CircleDot,
  Coins,
  EyeOff,
  Flag,
  GitBranch,
  GitMerge,
  GitPullRequest,
  HeartCrack,
  History,
  ListChecks,
  type LucideIcon,
  Network,
  Paperclip,
  Pause,
  Pencil,
  PencilLine,
  Play,
  Plus,
  RefreshCw,
  Send,
  ShieldCheck,
  Spline,
  SquareTerminal,
  Stamp,
  TriangleAlert,
  Trophy,
  Undo2,
  Unlink,
  UserRound,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { MusterEvent } from '../../src/contract/events.ts';
import { editedByHandText } from '../../src/contract/receipt.ts';
import { unseenTitle } from '../attachments/unseen.tsx';
import { StatusGlyph } from '../board/glyphs.tsx';
import {
  caveatName,
  concernNames,
  failureName,
  statusNames,
  strategyNames,
  undoneText,
  waitName,
} from '../board/words.ts';
import { Note } from '../conversation/message.tsx';
import { useHistory } from '../data/history.ts';
import { people, useUserName } from '../data/people.ts';
import { gatheredText, pullRequestText, rebuiltText, sentSummary, sentText } from '../pull-requests/words.ts';
import { QuestionAndAnswer } from '../questions/question.tsx';
import { questionsIn } from '../questions/questions.ts';
import { pickedText } from '../races/words.ts';
import { KeptUnder } from '../rewind/rewinding.tsx';
import { lowBudgetText } from '../spend/raise-limit.tsx';
import { Fold } from '../ui/fold.tsx';
import { shortCommit } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { Output, Sentence } from '../ui/markdown.tsx';
import { shown, t } from '../ui/preferences.ts';
import { Pending } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { Edit, fieldName } from './edit.tsx';
import { landedText } from './landing.tsx';

type Line = [mark: ReactNode, text: string, more?: ReactNode];
const icon = (Icon: LucideIcon) => <Icon aria-hidden />;
const said = (text: string | undefined) =>
  text && (
    <p className="muted plain">
      <Sentence text={text} />
    </p>
  );

function lineOf({ kind, data, actor, user }: MusterEvent): Line | undefined {
  const { isTeam } = people();
  const named = (text: string) => (actor ? `${actor}: ${text}` : text);
  // A proof is a run of its own, of which only the finding is news.
  if (actor === 'proof' || (actor && kind === 'VERIFIED')) return undefined;
  // So is the answer to a question, which stands with that question.
  if (actor === 'ask') return undefined;
  switch (kind) {
    case 'PICTURES_UNSEEN':
      return [icon(EyeOff), named(unseenTitle), said(data.message)];
    case 'RESULT_ATTACHED':
      // A later file of the same name replaces this one, so only the details offer it.
      return [
        icon(Paperclip),
        named(t(`Attached ${data.attachment.name} to its result`, `为结果附上了 ${data.attachment.name}`)),
      ];
    case 'EDITED_BY_HAND':
      return [icon(PencilLine), shown(editedByHandText(data.files, isTeam && user ? [user] : []))];
    case 'TICKET_CHANGED':
      return data.message ? [icon(CircleDot), data.message] : undefined;
    case 'OWNER_CHANGED':
      return [icon(UserRound), t(`${data.owner.name} is its owner now`, `负责人改为 ${data.owner.name}`)];
    case 'TERMINAL_OPENED':
      return isTeam ? [icon(SquareTerminal), t('Opened a terminal', '打开了终端')] : undefined;
    case 'REWOUND':
      return [
        icon(History),
        t('Rewound to an earlier message', '已回退到较早的消息'),
        <KeptUnder key="ref" gitRef={data.ref} />,
      ];
    case 'DELEGATED':
      return [icon(Network), named(t(`Delegated to ${data.keys.join(', ')}`, `委派给 ${data.keys.join('、')}`))];
    case 'STOP_REQUESTED':
      return [icon(Pause), named(strategyNames[data.strategy])];
    case 'BUDGET_LOW':
      return [icon(Coins), named(lowBudgetText(data))];
    case 'FELL_BACK':
      return [
        icon(RefreshCw),
        named(t(`${data.model} took over from ${data.instead_of}`, `${data.model} 接替了 ${data.instead_of}`)),
      ];
    case 'CREATED':
      return [icon(Plus), t('Created', '已创建')];
    case 'EDITED':
      return [
        icon(Pencil),
        t(`Edited ${data.fields.map(fieldName).join(', ')}`, `编辑了${data.fields.map(fieldName).join('、')}`),
        <Edit key="edit" data={data} />,
      ];
    case 'LINKED':
      return [icon(Spline), t(`Runs after “${data.parent}”`, `将在“${data.parent}”之后运行`)];
    case 'UNLINKED':
      return [icon(Unlink), t(`No longer runs after “${data.parent}”`, `不再依赖“${data.parent}”`)];
    case 'STATUS_CHANGED':
      return (data.reason === 'human' && data.cause !== 'needs_pick') || (data.landing && !data.reason)
        ? undefined
        : [
            <StatusGlyph key="mark" status={data.to} still />,
            data.reason ? waitName({ ...data, reason: data.reason }) : statusNames[data.to],
            said(data.message),
          ];
    case 'BLOCKED':
      return [
        icon(Pause),
        data.by === 'agent' ? t('Blocked by its agent', '被智能体阻塞') : t('Blocked by a person', '被人工阻塞'),
        said(data.reason),
      ];
    case 'UNBLOCKED':
      return [icon(Play), t('Unblocked', '已解除阻塞')];
    case 'ARCHIVED':
      return [icon(Archive), t('Archived', '已归档')];
    case 'RESTORED':
      return [icon(ArchiveRestore), t('Restored', '已恢复')];
    case 'APPROVAL_DECIDED':
      return [
        <Mark key="mark" passed={data.approved} />,
        !data.approved
          ? t('Rejected', '已拒绝')
          : data.tool === 'interactive_feedback'
            ? t('Answered', '已回答')
            : t('Accepted', '已接受'),
        said(data.note ?? undefined),
      ];
    case 'MESSAGE_SENT':
      return [icon(Bell), t(`${data.name} sent a message`, `${data.name} 发来消息`), said(data.text)];
    case 'MOVED':
      return [
        icon(HeartCrack),
        t(`Went on at ${data.host}, from the last snapshot`, `已从最近的快照在 ${data.host} 上继续`),
        data.lost.length > 0 && t(`Lost: ${data.lost.join('; ')}`, `丢失：${data.lost.join('；')}`),
      ];
    case 'RUN_RECLAIMED':
      return [
        icon(HeartCrack),
        t('Its worker died, and it resumed from the last step', '工作进程退出，已从上一步恢复'),
      ];
    case 'RUN_ENDED':
      return data.error && !actor && !['checks_failed', 'landing_failed'].includes(data.error.code)
        ? [<Mark key="mark" passed={false} />, failureName(data.error.code), said(data.error.message)]
        : undefined;
    case 'WORKSPACE_REMOVED': {
      const kept = [data.ref, data.agent_git].filter(Boolean).join(', ');
      return kept
        ? [icon(GitBranch), t(`A folder was removed. Its work is kept in ${kept}`, `文件夹已清理，成果保留在 ${kept}`)]
        : undefined;
    }
    case 'WORKSPACE_READY':
      return [
        icon(GitBranch),
        t(`Starts from ${shortCommit(data.start_commit)}`, `从 ${shortCommit(data.start_commit)} 开始`),
      ];
    case 'CONFLICT':
      return [icon(GitMerge), t('The work it starts from conflicts', '起始代码存在冲突'), said(data.files.join('\n'))];
    case 'VERIFIED': {
      const on = shortCommit(data.commit);
      const text = data.passed
        ? t(`Checks passed on ${on}`, `检查在 ${on} 上通过`)
        : t(`Checks failed on ${on}`, `检查在 ${on} 上未通过`);
      return [<Mark key="mark" passed={data.passed} />, text, !data.passed && said(data.reason)];
    }
    case 'PROOF_FOUND':
      return data.proven
        ? [icon(BadgeCheck), t('Proven: a check fails without this work', '已证实：没有这份成果时有检查失败')]
        : [
            icon(ShieldCheck),
            t('Not proven: no check is known to fail without this work', '未证实：尚无检查在缺少这份成果时失败'),
          ];
    case 'CANDIDATES_ENTERED':
      return [
        icon(Flag),
        t('Candidates entered its race', '候选者加入了竞赛'),
        said(data.candidates.map(({ number, name }) => `#${number} ${name}`).join('\n')),
      ];
    case 'CANDIDATE_PICKED':
      return [icon(Trophy), pickedText(data.name, data.by), said(data.reason)];
    case 'ACCEPTED':
      return [icon(Stamp), t('A person accepted it, although its checks failed', '检查未通过，但已被人工接受')];
    case 'BROUGHT_UP_TO_DATE':
      return [icon(RefreshCw), t('Brought up to date with its parents', '已按前置任务的最新结果更新')];
    case 'LANDING_REQUESTED':
      return [icon(GitMerge), t('Queued to land', '已加入合入队列')];
    case 'REVERT_REQUESTED': {
      const along = data.along.map((number) => `#${number}`).join(', ');
      const text = along
        ? t(`Queued to be reverted, with ${along}`, `已排队等待撤销，连同 ${along}`)
        : t('Queued to be reverted', '已排队等待撤销');
      return [icon(Undo2), text, data.reason && said(data.reason)];
    }
    case 'TRAIN_FORMED': {
      const others = data.tasks.slice(1).map((number) => `#${number}`);
      return [icon(GitMerge), t(`Checked together with ${others.join(', ')}`, `与 ${others.join('、')} 一起接受检查`)];
    }
    case 'LANDING_CANCELLED':
      return [icon(GitMerge), t('The landing was cancelled', '合入已取消')];
    case 'LANDING_REFUSED':
      return [
        <Mark key="mark" passed={false} />,
        t('It could not land, and went back to work', '未能合入，已退回处理'),
        said(data.message),
      ];
    case 'LANDED':
      return [icon(GitMerge), landedText(data.target, data.own_commit ?? data.commit)];
    case 'LANDING_UNDONE':
      return [icon(Undo2), undoneText(data.how, data.target)];
    case 'APPROVAL_OUTDATED':
      return [
        icon(History),
        t(
          `It differs from ${shortCommit(data.approved)}, which was approved, and waits for another look`,
          `与已批准的 ${shortCommit(data.approved)} 不同，等待再次审阅`,
        ),
      ];
    case 'RECHECKED':
      return [
        icon(ListChecks),
        data.edited
          ? t('Sent to be checked again, with a person’s edits', '连同手动修改一起重新检查')
          : t('Sent to be checked again', '重新检查'),
      ];
    case 'WORK_QUESTIONED':
      return [
        icon(TriangleAlert),
        named(t('The work went back to its agent', '成果已退回给智能体')),
        said([concernNames(data.concerns), ...data.caveats.map(caveatName)].join('\n').trim()),
      ];
    case 'REVISION_DROPPED':
      return [icon(Undo2), t('Stopped, and back at its earlier result', '已停止，恢复为之前的结果')];
    case 'PULL_REQUEST_CHANGED':
      // Each push is such a change.
      return [icon(GitPullRequest), `${pullRequestText(data)} · ${shortCommit(data.commit)}`];
    case 'PULL_REQUEST_ACTIVITY':
      return data.message ? [icon(GitPullRequest), data.message] : undefined;
    case 'FEEDBACK_SENT':
      return [
        icon(Send),
        sentText(data),
        <Fold key="text" summary={sentSummary(data)}>
          <Output text={data.text} />
        </Fold>,
      ];
    case 'BRANCH_REBUILT':
      return [icon(GitBranch), rebuiltText(data)];
    case 'GATHERED':
      return [
        icon(GitPullRequest),
        data.by === null
          ? t('No longer part of another task’s pull request', '不再属于其他任务的拉取请求')
          : gatheredText(data.by),
      ];
    default:
      return undefined;
  }
}

function Entry({ event }: { event: MusterEvent }) {
  const person = useUserName()(event.user?.id);
  if (event.kind === 'COMMENTED') {
    const { from = person, text, attachments } = event.data;
    return (
      <Note
        label={from ? t(`Comment by ${from}`, `${from} 的评论`) : t('Comment', '评论')}
        text={event.data.shown ?? text}
        attachments={attachments}
        at={event.at}
      />
    );
  }
  const [mark, text, more] = lineOf(event) ?? [];
  return (
    <div className="happening">
      {mark}
      <p>{text}</p>
      <span className="hint">
        {person && `${person} · `}
        <Ago time={event.at} />
      </span>
      {more && <div className="happening-more">{more}</div>}
    </div>
  );
}

const keyOf = ({ id }: MusterEvent) => String(id);

export function Activity({ taskId }: { taskId: string }) {
  const history = useHistory(taskId);
  if (!history.data) return <Pending of={history} />;
  const questions = new Map(questionsIn(history.data).map((question) => [question.question_id, question]));
  const questionOf = ({ kind, data }: MusterEvent) => kind === 'QUESTION_ASKED' && questions.get(data.question_id);
  const events = history.data.filter((event) => event.kind === 'COMMENTED' || questionOf(event) || lineOf(event));
  return (
    <VirtualList
      className="story"
      followsEnd
      label={t('Activity', '动态')}
      items={events}
      keyOf={keyOf}
      rowHeight={30}
      padding={12}
    >
      {(event) => {
        const question = questionOf(event);
        return question ? <QuestionAndAnswer taskId={taskId} question={question} /> : <Entry event={event} />;
      }}
    </VirtualList>
  );
}
