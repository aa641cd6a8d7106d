import { Check, X } from 'lucide-react';
import type { CheckResult, Verification } from '../../src/contract/task.ts';
import { Fold } from '../ui/fold.tsx';
import { shortCommit } from '../ui/format.ts';
import { Output } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { duration } from '../ui/time.tsx';

export function Mark({ passed }: { passed: boolean }) {
  const Icon = passed ? Check : X;
  return (
    <Icon
      className="toned"
      data-tone={passed ? 'good' : 'error'}
      role="img"
      aria-label={passed ? t('Passed', '通过') : t('Failed', '失败')}
    />
  );
}

export const exitText = (code: number | null) =>
  code === null ? t('killed', '被终止') : t(`exit ${code}`, `退出码 ${code}`);

function CheckRow({ check }: { check: CheckResult }) {
  const { command, passed, exit_code, timed_out, duration_ms, output, failed_on_start } = check;
  const summary = (
    <>
      <Mark passed={passed} />
      <code className="grow clip strong" title={command}>
        {command}
      </code>
      <span className="hint figure">
        {timed_out ? t('timed out', '超时') : exitText(exit_code)} ·{' '}
        {duration_ms < 1000 ? `${Math.round(duration_ms)} ms` : duration(duration_ms)}
      </span>
    </>
  );
  return (
    <Fold summary={summary} startsOpen={!passed}>
      <Output fromEnd text={output} />
      {failed_on_start !== null && (
        <p className="hint">
          {failed_on_start
            ? t('It also fails on the start commit.', '它在起始提交上同样失败。')
            : t(
                'It passes on the start commit, so this work broke it.',
                '它在起始提交上是通过的，是这次改动导致了失败。',
              )}
        </p>
      )}
    </Fold>
  );
}

/** What Muster itself saw when it ran the checks. */
export function Receipt({ verification: { checks, commit, sandbox, round, reason } }: { verification: Verification }) {
  const on = shortCommit(commit);
  return (
    <div>
      {checks.map((check, index) => (
        <CheckRow key={`${commit} ${round} ${index}`} check={check} />
      ))}
      <p className="hint">
        {checks.length === 0
          ? reason
          : t(
              `Run by Muster on ${on}, ${sandbox ? 'in the sandbox' : 'with no sandbox'}${round > 1 ? `, in round ${round}` : ''}.`,
              `由 Muster 在 ${on} 上运行，${sandbox ? '已启用沙箱' : '未启用沙箱'}${round > 1 ? `，第 ${round} 轮` : ''}。`,
            )}
      </p>
    </div>
  );
}
