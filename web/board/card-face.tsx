// What a card says about its task, on the board and in the graph.

import {
  Bot,
  CornerDownRight,
  GitMerge,
  GitPullRequest,
  GitPullRequestDraft,
  HeartPulse,
  History,
  ShieldAlert,
  ShieldCheck,
  ShieldEllipsis,
  SquareTerminal,
  Target,
  TriangleAlert,
  Undo2,
} from 'lucide-react';
import { type ReactNode, use } from 'react';
import { withNothingHidden } from '../../src/contract/approval.ts';
import type { Card } from '../../src/contract/card.ts';
import { type Grade, gradeOf } from '../../src/contract/receipt.ts';
import { type Activity, hasSpent, type Waiting } from '../../src/contract/task.ts';
import { useAgentName } from '../data/agents.ts';
import { useApi } from '../data/queries.ts';
import { gatheredText, pullRequestName } from '../pull-requests/words.ts';
import { activityOf, needsPick } from '../races/rules.ts';
import { dollars, spentInFull, tokensText } from '../ui/format.ts';
import { withRealCommands } from '../ui/hidden-checks.tsx';
import { Markdown, Sentence } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Age, Until, WaitTimes } from '../ui/time.tsx';
import { StatusGlyph } from './glyphs.tsx';
import { gradeLooks, gradeName } from './grade.tsx';
import { isScripted, StandstillContext, useScope } from './scope.ts';
import {
  actionName,
  changedTitle,
  concernsTitle,
  failureName,
  isCalm,
  statusNames,
  undoneText,
  waitName,
} from './words.ts';

function numbers(cards: Card[]): string {
  const shown = cards.slice(0, 3).map(({ number }) => `#${number}`);
  return [...shown, ...(cards.length > 3 ? [`+${cards.length - 3}`] : [])].join(' ');
}

function Line({
  tone = 'calm',
  icon,
  children,
  more,
}: {
  tone?: string;
  icon?: ReactNode;
  children: ReactNode;
  more?: string | false;
}) {
  return (
    <div className="card-state" data-tone={tone}>
      <p className="toned">
        {icon}
        <span>{children}</span>
      </p>
      {more && (
        <p className="card-more">
          <Sentence text={more} />
        </p>
      )}
    </div>
  );
}

/** An agent writes its questions and its reasons in Markdown. A command that it wants to run is shown as it is. */
export function WaitMessage({ waiting: { reason, message } }: { waiting: Waiting }) {
  if (reason === 'question' || reason === 'human') return <Markdown text={message} />;
  return reason === 'approval' ? withNothingHidden(message) : <Sentence text={message} />;
}

export function Doing({ activity: { action, detail } }: { activity: Activity }) {
  return (
    <>
      {actionName(action)} {action !== 'thinking' && action !== 'compacting' && <code>{withRealCommands(detail)}</code>}
    </>
  );
}

function Graded({ grade, more }: { grade: Grade; more?: string | false }) {
  const { Icon, tone } = gradeLooks[grade];
  return (
    <Line tone={tone} icon={<Icon aria-hidden />} more={more}>
      {grade === 'proven' ? <strong>{gradeName(grade)}</strong> : gradeName(grade)}
    </Line>
  );
}

function Proof({ card }: { card: Card }) {
  const { accepted, checked, proving, is_goal, has_pending_checks, needs_own_files, flaky } = card;
  if (accepted)
    return (
      <Line tone="warning" icon={<ShieldAlert aria-hidden />}>
        {t('Accepted, checks failed', '人工接受，检查未通过')}
      </Line>
    );
  if (has_pending_checks) return <Line icon={<ShieldEllipsis aria-hidden />}>{t('Not checked yet', '尚未检查')}</Line>;
  const more = flaky && t('Flaky: one passed only when run again', '不稳定：有检查重跑后才通过');
  if (checked && needs_own_files)
    return (
      <Line tone="warning" icon={<ShieldAlert aria-hidden />} more={more}>
        {t('Checks pass only in its own folder', '检查只在它自己的文件夹中通过')}
      </Line>
    );
  if (checked && is_goal)
    return (
      <Line tone="good" icon={<ShieldCheck aria-hidden />} more={more}>
        {t('Goal met', '目标已达成')}
      </Line>
    );
  const grade = gradeOf(card);
  // Checks that pass on no changes are worth a mention, and no green.
  if (grade === 'no_changes')
    return (
      checked && (
        <Line icon={<ShieldCheck aria-hidden />} more={more}>
          {gradeName('checks_passed')}
        </Line>
      )
    );
  return <Graded grade={grade} more={checked && (more || (proving && t('Looking for proof…', '正在证实…')))} />;
}

/** Only the event names the branch, which need not be the task's target any more. */
function Undone({ id, how }: { id: string; how: NonNullable<Card['landing']['undone']> }) {
  const last = useApi('taskEvents', { id, query: { kinds: ['LANDING_UNDONE'] } }).data?.items.at(-1);
  return (
    <Line tone="warning" icon={<Undo2 aria-hidden />}>
      {undoneText(how, last?.kind === 'LANDING_UNDONE' ? last.data.target : undefined)}
    </Line>
  );
}

function LandingLine({ card: { id, landing, has_concerns, error } }: { card: Card }) {
  const merge = <GitMerge aria-hidden />;
  if (landing.state === 'landed' && error)
    return (
      <Line tone="warning" icon={merge} more={error.message}>
        {t('Landed, and could not be reverted', '已合入，未能撤销')}
      </Line>
    );
  if (landing.state === 'landed')
    return (
      <Line tone="good" icon={merge}>
        {t('Landed', '已合入')}
      </Line>
    );
  if (landing.state === 'proposed') {
    const { draft, has_unsent } = landing.open_pull_request ?? {};
    const Icon = draft ? GitPullRequestDraft : GitPullRequest;
    return (
      <Line tone={has_unsent ? 'warning' : 'calm'} icon={<Icon aria-hidden />}>
        {pullRequestName(landing.pull_request)}
        {draft && t(' · Draft', ' · 草稿')}
      </Line>
    );
  }
  if (landing.gathered_by)
    return <Line icon={<GitPullRequest aria-hidden />}>{gatheredText(landing.gathered_by.number)}</Line>;
  if (landing.state === 'after_parents')
    return <Line icon={merge}>{t('Lands after its parents', '等待前置任务合入')}</Line>;
  if (error)
    return (
      <Line tone="warning" icon={merge} more={error.message}>
        {failureName('landing_failed')}
      </Line>
    );
  if (landing.changed)
    return (
      <Line tone="warning" icon={<History aria-hidden />}>
        {changedTitle}
      </Line>
    );
  if (landing.undone) return <Undone id={id} how={landing.undone} />;
  if (has_concerns)
    return (
      <Line tone="warning" icon={<TriangleAlert aria-hidden />}>
        {concernsTitle}
      </Line>
    );
  return landing.state === 'possible' && <Line icon={merge}>{t('Not landed', '尚未合入')}</Line>;
}

/** What the task is doing, or why it is not. */
export function CardState({ card }: { card: Card }) {
  const { status, activity, waiting, retry_at, error } = card;
  const [{ cards }, standstill] = [useScope(), use(StandstillContext)];
  const glyph = <StatusGlyph status={status} />;
  if (activity) {
    const isStopping = status !== 'running' || !!standstill;
    return (
      <Line
        tone="info"
        icon={<StatusGlyph status="running" />}
        more={isStopping && t('Stops after this step', '本步骤结束后停止')}
      >
        <Doing activity={activityOf(card, activity)} />
      </Line>
    );
  }
  if (waiting?.reason === 'dependency') {
    const unfinished = numbers(cards.parentsOf(card).filter((parent) => parent.status !== 'completed'));
    return <Line icon={<CornerDownRight aria-hidden />}>{t(`Waits for ${unfinished}`, `等待 ${unfinished}`)}</Line>;
  }
  if (waiting) {
    return (
      <Line
        tone={isCalm(waiting) ? 'calm' : 'warning'}
        more={(!isCalm(waiting) || waiting.reason === 'outage') && !needsPick(card) && waiting.message}
      >
        {waitName(waiting)} <WaitTimes {...waiting} />
      </Line>
    );
  }
  if (retry_at) {
    return (
      <Line more={!!error && failureName(error.code)}>
        {t('Waits to retry', '等待重试')} <Until time={retry_at} />
      </Line>
    );
  }
  if (status === 'ready') {
    const next = card.landing.reverting
      ? t('Waits to be reverted', '等待撤销')
      : card.landing.state === 'under_way'
        ? t('In the merge queue', '在合入队列中')
        : t('Waits for a slot', '等待空闲槽位');
    return <Line>{standstill ?? next}</Line>;
  }
  if (status === 'completed')
    return (
      <>
        {card.has_changes === false && <Graded grade="no_changes" />}
        <Proof card={card} />
        <LandingLine card={card} />
      </>
    );
  if (status === 'failed' && error)
    return (
      <Line tone="error" more={error.last_line || error.message}>
        {card.is_goal ? t('Goal not met', '目标未达成') : failureName(error.code)}
      </Line>
    );
  if (status !== 'backlog') return <Line icon={glyph}>{statusNames[status]}</Line>;
  const parents = numbers(cards.parentsOf(card));
  return parents && <Line icon={<CornerDownRight aria-hidden />}>{t(`After ${parents}`, `在 ${parents} 之后`)}</Line>;
}

export function CardFacts({ card }: { card: Card }) {
  const { spent, activity, attempts, max_cost_usd: cap } = card;
  const agentName = useAgentName();
  return (
    <p className="card-facts">
      <span className="grow clip">
        {card.is_goal ? <Target aria-hidden /> : card.agent ? <Bot aria-hidden /> : <SquareTerminal aria-hidden />}{' '}
        {card.is_goal ? t('Goal', '目标') : isScripted(card) ? t('Scripted', '脚本演示') : agentName(card.agent)}
        {attempts > 1 && t(` · try ${attempts}`, ` · 第 ${attempts} 次`)}
      </span>
      {activity && (
        <span className="figure">
          <HeartPulse role="img" aria-label={t('Last heartbeat', '上次心跳')} /> <Age time={activity.heartbeat_at} />
        </span>
      )}
      {(hasSpent(spent) || cap !== null) && (
        <span className="figure" title={spentInFull(spent)}>
          {spent.cost_usd === null
            ? spent.tokens > 0
              ? tokensText(spent.tokens)
              : t('cost unknown', '费用未知')
            : dollars(spent.cost_usd)}
          {cap !== null && ` / ${dollars(cap)}`}
        </span>
      )}
    </p>
  );
}
