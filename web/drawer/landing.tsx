import { Link } from 'wouter';
import { cardOf } from '../../src/contract/card.ts';
import type { Landed, Landing } from '../../src/contract/landing.ts';
import type { Task } from '../../src/contract/task.ts';
import { taskHref, useScope } from '../board/scope.ts';
import { useUserName } from '../data/people.ts';
import { useHasRemote } from '../pull-requests/board.ts';
import { PullRequestDetails } from '../pull-requests/details.tsx';
import { proposeActions } from '../pull-requests/opening.tsx';
import { gatheredText } from '../pull-requests/words.ts';
import { Button } from '../ui/button.tsx';
import { shortCommit } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { Ago } from '../ui/time.tsx';
import { CheckRow } from './receipt.tsx';

export function landedText(target: string, commit: string | null): string {
  return commit
    ? t(`Landed on ${target} as ${shortCommit(commit)}`, `已合入 ${target}（${shortCommit(commit)}）`)
    : t(`Landed on ${target}`, `已合入 ${target}`);
}

const revertedText = ({ target, commit }: Landed) =>
  commit
    ? t(`The revert moved ${target} to ${shortCommit(commit)}`, `撤销后 ${target} 位于 ${shortCommit(commit)}`)
    : t(`${target} was already without its work`, `${target} 上已经没有它的改动`);

function whereChecked({ result }: Landing): string {
  if (!result) return t('Run without its work, before the branch moved.', '在移动分支之前，于撤销后的代码上运行。');
  const top = result.commit && result.commit !== result.own_commit && shortCommit(result.commit);
  return top
    ? t(
        `Run on ${top}, the merged tree of its train, before the branch moved.`,
        `在移动分支之前，于整批的合并结果 ${top} 上运行。`,
      )
    : t('Run on the merged tree, before the branch moved.', '在移动分支之前，于合并结果上运行。');
}

export function LandingPart({ task }: { task: Task }) {
  const { result, revert, pull_request, requested_by, gathered_by } = task.landing;
  const moved = result ?? revert;
  const [scope, person] = [useScope(), useUserName()(requested_by?.id)];
  const canOffer = useHasRemote(task.board_id) && !task.candidate_of;
  const offers = canOffer ? proposeActions(scope, cardOf(task), task.plan_id) : [];
  if (!moved && !pull_request && !person && !gathered_by && offers.length === 0) return null;
  return (
    <div className="part">
      <h3 className="part-name">{t('Landing', '合入')}</h3>
      {pull_request && <PullRequestDetails task={task} pullRequest={pull_request} />}
      {gathered_by && (
        <p>
          <Link className="link" href={taskHref(task.board_id, gathered_by.id)}>
            {gatheredText(gathered_by.number)}
          </Link>
        </p>
      )}
      {offers.length > 0 && (
        <div className="row wrap">
          {offers.map(({ label, icon, run }) => (
            <Button key={label} icon={icon} onClick={run}>
              {label}
            </Button>
          ))}
        </div>
      )}
      {moved && (
        <p>
          {result ? landedText(moved.target, result.own_commit) : revertedText(moved)}{' '}
          <span className="hint">
            <Ago time={moved.at} />
          </span>
        </p>
      )}
      {person && <p className="muted">{t(`Asked for by ${person}`, `由 ${person} 发起`)}</p>}
      {moved?.checks.map((check, index) => (
        <CheckRow key={index} check={check} />
      ))}
      {!!moved?.checks.length && <p className="hint">{whereChecked(task.landing)}</p>}
    </div>
  );
}
