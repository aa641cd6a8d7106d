import type { ReactNode } from 'react';
import { obstacleName, obstaclesText } from '../../src/contract/confinement.ts';
import type {
  Caveat,
  Check,
  CheckResult,
  Concern,
  CredentialResult,
  Verdict,
  Verification,
} from '../../src/contract/receipt.ts';
import { criterionText, editedByHandText } from '../../src/contract/receipt.ts';
import type { Spent } from '../../src/contract/task.ts';
import { caveatName, concernNames, concernsTitle } from '../board/words.ts';
import { SessionStory } from '../conversation/session-story.tsx';
import { usePeople } from '../data/people.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, openDialog } from '../ui/dialog.tsx';
import { FailureOutput } from '../ui/failure-output.tsx';
import { Fold } from '../ui/fold.tsx';
import { shortCommit, spentInFull } from '../ui/format.ts';
import { HiddenTag } from '../ui/hidden-checks.tsx';
import { Mark } from '../ui/mark.tsx';
import { Markdown, Output, Sentence } from '../ui/markdown.tsx';
import { shown, t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';
import { CheckProof, ProofInFull } from './check-proof.tsx';
import { endingText, exitText } from './ending.ts';

function Blame({ check: { failed_on_start, new_failures = [] } }: { check: CheckResult }) {
  if (failed_on_start === null) return null;
  if (new_failures.length > 0)
    return (
      <>
        <p className="hint">
          {t(
            'It also fails on the start commit, but these failures are new:',
            '它在起始提交上同样失败，但以下失败是新出现的：',
          )}
        </p>
        <Output text={new_failures.join('\n')} />
      </>
    );
  return (
    <p className="hint">
      {failed_on_start
        ? t('It also fails on the start commit.', '它在起始提交上同样失败。')
        : t('It passes on the start commit, so this work broke it.', '它在起始提交上是通过的，是这次改动导致了失败。')}
    </p>
  );
}

/** `isBrief` is for a narrow column, where a failed one stays closed too. */
export function CheckRow({ check, isBrief }: { check: CheckResult; isBrief?: boolean }) {
  const { command, passed, output, excerpt, flaky, reused, hidden, obstacles } = { ...check, ...check.withheld };
  const summary = (
    <>
      <Mark passed={passed} />
      <code className="grow clip strong" title={command}>
        {command}
      </code>
      {hidden && <HiddenTag />}
      {flaky && (
        <span className="tag" data-tone="warning">
          {t('flaky', '不稳定')}
        </span>
      )}
      {obstacles?.[0] && !isBrief && (
        <span className="tag clip" data-tone="warning">
          {shown(obstacleName(obstacles[0]))}
        </span>
      )}
      {reused && !isBrief && <span className="tag">{t('reused', '沿用')}</span>}
      {!isBrief && <span className="hint figure">{endingText(check)}</span>}
    </>
  );
  return (
    <>
      <Fold summary={summary} startsOpen={!passed && !isBrief}>
        {flaky && (
          <p className="hint">
            {t(
              'It failed, and passed when it was run again on the same commit.',
              '它先是失败，在同一提交上重跑后通过。',
            )}
          </p>
        )}
        {reused && (
          <p className="hint">
            {t(
              'It had passed on a clean copy of the same files, and was not run again. The output is from that run.',
              '它已在相同文件的干净副本上通过，因此没有重跑。以下是那一次的输出。',
            )}
          </p>
        )}
        {obstacles && (
          <p>
            <Sentence text={shown(obstaclesText(obstacles))} />
          </p>
        )}
        <FailureOutput excerpt={passed || hidden ? undefined : excerpt} output={output} />
        <Blame check={check} />
        <ProofInFull check={check} />
      </Fold>
      <CheckProof check={check} />
    </>
  );
}

function VerifierDialog({ sessionId }: { sessionId: string }) {
  return (
    <Dialog title={t('The verifier’s transcript', '验证者的对话记录')}>
      <SessionStory sessionId={sessionId} />
    </Dialog>
  );
}

export function Verdicts({ verdicts }: { verdicts: Verdict[] }) {
  return verdicts.map(({ criterion, passed, reason, error_logs, model, evidence, session_id }) => (
    <Fold
      key={session_id}
      id={session_id}
      startsOpen={!passed}
      summary={
        <>
          <Mark passed={passed} />
          <span className="grow clip strong" title={shown(criterionText(criterion))}>
            {shown(criterionText(criterion))}
          </span>
          <span className="hint figure">{t('verifier', '验证者')}</span>
        </>
      }
    >
      <Markdown text={reason} />
      {error_logs && <Output text={error_logs} />}
      <p className="hint">
        {evidence.length > 0
          ? t(`Judged by ${model}, which looked at:`, `由 ${model} 判定，它查看了：`)
          : t(`Judged by ${model} from the diff.`, `由 ${model} 根据改动判定。`)}
      </p>
      {evidence.length > 0 && <Output text={evidence.join('\n')} />}
      <Button className="start" onClick={() => openDialog(<VerifierDialog sessionId={session_id} />)}>
        {t('Its transcript', '查看对话记录')}
      </Button>
    </Fold>
  ));
}

function CredentialRow({ credential: { type, subject, claimed, mismatch } }: { credential: CredentialResult }) {
  const summary = (
    <>
      <Mark passed={!mismatch} />
      <code className="grow clip strong" title={subject}>
        {subject}
      </code>
      <span className="hint figure">{t('credential', '证据')}</span>
    </>
  );
  return (
    <Fold summary={summary} startsOpen={!!mismatch}>
      {claimed && <code className="hint">{type === 'command' ? exitText(Number(claimed)) : `SHA-256 ${claimed}`}</code>}
      <p>
        {mismatch
          ? t(`It is false: ${mismatch}`, `与记录不符：${mismatch}`)
          : t('It matches Muster’s own records.', '与 Muster 自己的记录一致。')}
      </p>
    </Fold>
  );
}

export function Concerns({ concerns, checks, actions }: { concerns: Concern[]; checks: Check[]; actions?: ReactNode }) {
  return (
    concerns.length > 0 && (
      <Notice tone="warning" title={concernsTitle} actions={actions}>
        <Sentence text={concernNames(concerns, checks)} />
      </Notice>
    )
  );
}

function Caveats({ caveats }: { caveats: Caveat[] }) {
  const isGrave = ({ kind }: Caveat) => kind === 'uncommitted_files';
  return (
    caveats.length > 0 && (
      <div className="caveats stack tight">
        {caveats.filter(isGrave).map((caveat) => (
          <Notice key={caveat.kind} tone="warning">
            {caveatName(caveat)}
          </Notice>
        ))}
        {caveats
          .filter((caveat) => !isGrave(caveat))
          .map((caveat) => (
            <p key={caveat.kind} className="hint">
              {caveatName(caveat)}
            </p>
          ))}
      </div>
    )
  );
}

interface ReceiptProps {
  verification: Verification;
  spent?: Spent;
  /** Checks have been added since. It has then not passed, and that is no failure. */
  isIncomplete?: boolean;
}

/** What Muster itself saw when it ran the checks. */
export function Receipt({ verification, spent, isIncomplete }: ReceiptProps) {
  const {
    checks,
    credentials,
    verdicts,
    commit,
    sandbox,
    round,
    reason,
    passed,
    accepted,
    edited_by_hand = [],
  } = verification;
  const on = shortCommit(commit);
  const { isTeam } = usePeople();
  const isExplained =
    passed ||
    isIncomplete ||
    [...checks, ...verdicts].some((each) => !each.passed) ||
    credentials.some(({ mismatch }) => mismatch);
  return (
    <div key={`${commit} ${round}`} className="receipt">
      <Caveats caveats={verification.caveats ?? []} />
      {accepted && (
        <p className="toned" data-tone="warning">
          {t('Its checks failed, and a person accepted it.', '检查未通过，但已被人工接受。')}
        </p>
      )}
      {edited_by_hand.length > 0 && (
        <p className="plain">{shown(editedByHandText(edited_by_hand, isTeam ? verification.edited_by : []))}</p>
      )}
      {checks.map((check, index) => (
        <CheckRow key={index} check={check} />
      ))}
      {credentials.map((credential, index) => (
        <CredentialRow key={index} credential={credential} />
      ))}
      <Verdicts verdicts={verdicts} />
      {!isExplained && (
        <p className="toned plain" data-tone="error">
          {reason}
        </p>
      )}
      <p className="hint">
        {t(
          `Run by Muster on ${on}, ${sandbox ? 'in the sandbox' : 'with no sandbox'}${round > 1 ? `, in round ${round}` : ''}.`,
          `由 Muster 在 ${on} 上运行，${sandbox ? '已启用沙箱' : '未启用沙箱'}${round > 1 ? `，第 ${round} 轮` : ''}。`,
        )}
        {!!spent?.tokens && t(` Spent: ${spentInFull(spent)}.`, `用量：${spentInFull(spent)}。`)}
      </p>
    </div>
  );
}
