import { cardOf } from '../../src/contract/card.ts';
import {
  type Check,
  checkText,
  criterionText,
  isHidden,
  openCommandsOf,
  resolvedText,
} from '../../src/contract/receipt.ts';
import { isFinished, type Task } from '../../src/contract/task.ts';
import { ResultAttachments, TaskAttachments } from '../attachments/task-attachments.tsx';
import { GradeLine } from '../board/grade.tsx';
import { isRacing } from '../races/rules.ts';
import { TicketPart } from '../tickets/ticket.tsx';
import { CheckList, toChecks, typedChecks } from '../ui/check-list.tsx';
import { Copyable } from '../ui/copyable.tsx';
import { TextArea } from '../ui/form.tsx';
import { classes } from '../ui/format.ts';
import { HiddenTag, writtenText } from '../ui/hidden-checks.tsx';
import { Markdown, Output } from '../ui/markdown.tsx';
import { ShowUnused, WithUnused } from '../ui/once-used.tsx';
import { shown, t } from '../ui/preferences.ts';
import { CheckNow } from './check-now.tsx';
import { Editable } from './editable.tsx';
import { LandingPart } from './landing.tsx';
import { MetadataPart } from './metadata.tsx';
import { CandidateProperties, Properties } from './properties.tsx';
import { Receipt } from './receipt.tsx';

const none = <p className="muted">{t('None', '无')}</p>;

/** Only the open commands travel with the commit. */
function VerifyAgain({ task: { landed, landing, checks } }: { task: Task }) {
  const commit = landed && landing.result?.own_commit;
  if (!commit || openCommandsOf(checks).length === 0) return null;
  return (
    <div className="stack tight verify-again">
      <p className="hint">
        {checks.some(isHidden)
          ? t(
              'Anyone can run the commands that are not hidden again, in any clone:',
              '任何人都可以在任意克隆中重跑未隐藏的命令：',
            )
          : t('Anyone can run these commands again, in any clone:', '任何人都可以在任意克隆中重跑这些命令：')}
      </p>
      <Copyable text={`muster verify ${commit.slice(0, 12)}`} />
    </div>
  );
}

function Checks({ task }: { task: Task }) {
  const { checks, verification, pending_checks } = task;
  const judged = [
    ...(verification?.checks.map(({ command }) => command) ?? []),
    ...(verification?.verdicts.map(({ criterion }) => criterion) ?? []),
  ];
  // A demand for a verifier is pending under a criterion that nobody typed.
  const implied = pending_checks.filter((text) => !checks.some((check) => checkText(check) === text));
  const unrun: Check[] = [
    ...checks.filter((check) => !judged.includes(checkText(check))),
    ...implied.map((semantic) => ({ semantic: shown(criterionText(semantic)) })),
  ];
  const isIncomplete = pending_checks.length > 0;
  return (
    <Editable
      isSection
      task={task}
      name="checks"
      label={t('Checks', '检查')}
      read={() => typedChecks(checks)}
      write={(commands, base) => ({ checks: toChecks(commands, base.checks) })}
      editor={(control) => <CheckList {...control} />}
    >
      <GradeLine card={cardOf(task)} />
      {verification && <Receipt verification={verification} spent={task.spent} isIncomplete={isIncomplete} />}
      {task.status === 'completed' && task.conflicts.length > 0 && (
        <p className="toned" data-tone="warning">
          {shown(resolvedText(task.conflicts))}
        </p>
      )}
      {unrun.map((check, index) => (
        <p key={index} className="row">
          <span className={classes('grow plain', 'shell' in check && 'mono')}>{writtenText(check)}</span>
          {isHidden(check) && <HiddenTag />}
          <span className="hint">
            {isRacing(task) ? t('For each candidate', '对每个候选者运行') : t('Not run yet', '尚未运行')}
          </span>
        </p>
      ))}
      {isIncomplete && (
        <div className="row">
          <p className="grow hint">
            {t('Checks that were added since it completed run before it lands.', '完成之后新增的检查会在合入前运行。')}
          </p>
          <CheckNow task={task} />
        </div>
      )}
      {checks.length === 0 && !verification && !task.verified && task.has_changes === null && (
        <p className="muted">
          {t('None. Without one, its result is marked as unchecked.', '无。没有检查时，结果会被标为“未经检查”。')}
        </p>
      )}
      <VerifyAgain task={task} />
    </Editable>
  );
}

export function Details({ task }: { task: Task }) {
  const { result, description, run } = task;
  const hasEnded = isFinished(task.status);
  return (
    <div className="drawer-scroll">
      <WithUnused>
        <TicketPart task={task} />
        <Editable
          isSection
          task={task}
          name="description"
          label={t('Description', '描述')}
          read={() => description}
          write={(description) => ({ description })}
          editor={(control) => <TextArea rows={5} {...control} />}
        >
          {description ? <Markdown text={description} /> : none}
        </Editable>
        <TaskAttachments task={task} />
        {run !== null && (
          <Editable
            isSection
            task={task}
            name="run"
            label={t('Command', '命令')}
            read={() => run}
            write={(run) => ({ run })}
            editor={(control) => <TextArea code required rows={1} {...control} />}
          >
            <Output text={run} />
          </Editable>
        )}
        <Checks task={task} />
        <LandingPart task={task} />
        {task.commit_message !== null && (
          <Editable
            isSection
            task={task}
            name="commit_message"
            label={t('Commit message', '提交说明')}
            read={({ commit_message }) => commit_message ?? ''}
            write={(text) => ({ commit_message: text.trim() || null })}
            editor={(control) => <TextArea code rows={5} {...control} />}
          >
            <Output text={task.commit_message} />
          </Editable>
        )}
        {(hasEnded || result) && !task.is_goal && (
          <Editable
            isSection
            task={task}
            name="result"
            label={t('Result', '结果')}
            isLocked={!hasEnded}
            read={() => result ?? ''}
            write={(text) => ({ result: text || null })}
            editor={(control) => <TextArea rows={4} {...control} />}
          >
            {!result ? none : run === null ? <Markdown text={result} /> : <Output fromEnd text={result} />}
          </Editable>
        )}
        <ResultAttachments taskId={task.id} />
        <MetadataPart task={task} />
        {task.candidate_of ? <CandidateProperties task={task} /> : <Properties task={task} />}
        <ShowUnused />
      </WithUnused>{' '}
    </div>
  );
}
