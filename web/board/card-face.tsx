// What a card says about its task, on the board and in the graph.
import { Bot, CornerDownRight, HeartPulse, ShieldCheck, ShieldOff, SquareTerminal } from 'lucide-react';
import { type ReactNode, use } from 'react';
import type { Card } from '../../src/contract/card.ts';
import type { Activity } from '../../src/contract/task.ts';
import { useAgentName } from '../data/agents.ts';
import { dollars, spentInFull, tokensText } from '../ui/format.ts';
import { Sentence } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Age, Until } from '../ui/time.tsx';
import { StatusGlyph } from './glyphs.tsx';
import { isScripted, StandstillContext, useScope } from './scope.ts';
import { actionName, failureName, statusNames, waitNames } from './words.ts';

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

export function Doing({ activity: { action, detail } }: { activity: Activity }) {
  return (
    <>
      {actionName(action)} {action !== 'thinking' && action !== 'compacting' && <code>{detail}</code>}
    </>
  );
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
        <Doing activity={activity} />
      </Line>
    );
  }
  if (waiting?.reason === 'dependency') {
    const unfinished = numbers(cards.parentsOf(card).filter((parent) => parent.status !== 'completed'));
    return <Line icon={<CornerDownRight aria-hidden />}>{t(`Waits for ${unfinished}`, `等待 ${unfinished}`)}</Line>;
  }
  if (waiting) {
    return (
      <Line tone={waiting.until ? 'calm' : 'warning'} more={!waiting.until && waiting.message}>
        {waitNames[waiting.reason]} {waiting.until && <Until time={waiting.until} />}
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
  if (status === 'ready') return <Line>{standstill ?? t('Waits for a slot', '等待空闲槽位')}</Line>;
  if (status === 'completed') {
    return card.checked ? (
      <Line tone="good" icon={<ShieldCheck aria-hidden />}>
        {t('Checks passed', '检查已通过')}
      </Line>
    ) : (
      <Line icon={<ShieldOff aria-hidden />}>{t('Unchecked', '未经检查')}</Line>
    );
  }
  if (status === 'failed' && error)
    return (
      <Line tone="error" more={error.last_line || error.message}>
        {failureName(error.code)}
      </Line>
    );
  if (status !== 'backlog') return <Line icon={glyph}>{statusNames[status]}</Line>;
  const parents = numbers(cards.parentsOf(card));
  return parents && <Line icon={<CornerDownRight aria-hidden />}>{t(`After ${parents}`, `在 ${parents} 之后`)}</Line>;
}

export function CardFacts({ card }: { card: Card }) {
  const { spent, activity, attempts } = card;
  const agentName = useAgentName();
  return (
    <p className="card-facts">
      <span className="grow clip">
        {card.agent ? <Bot aria-hidden /> : <SquareTerminal aria-hidden />}{' '}
        {isScripted(card) ? t('Scripted', '脚本演示') : agentName(card.agent)}
        {attempts > 1 && t(` · try ${attempts}`, ` · 第 ${attempts} 次`)}
      </span>
      {activity && (
        <span className="figure">
          <HeartPulse role="img" aria-label={t('Last heartbeat', '上次心跳')} /> <Age time={activity.heartbeat_at} />
        </span>
      )}
      {spent.tokens > 0 && (
        <span className="figure" title={spentInFull(spent)}>
          {spent.cost_usd === null ? tokensText(spent.tokens) : dollars(spent.cost_usd)}
        </span>
      )}
    </p>
  );
}
