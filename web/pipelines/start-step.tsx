// The last step of the wizard: a plan, to be reviewed and started.
import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { Board } from '../../src/contract/board.ts';
import { ConnectionLost } from '../../src/contract/client.ts';
import { hrefOf } from '../board/scope.ts';
import { api } from '../data/api.ts';
import { PageHeader } from '../shell/page.tsx';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { fieldProblem, Notice, Problem } from '../ui/problem.tsx';
import { toast } from '../ui/toast.tsx';
import { type Draft, isSame, planOf } from './draft.ts';
import { stillRefused } from './refusal.ts';
import { ReviewStep } from './review-step.tsx';
import '../board/card.css';
import './pipelines.css';

const title = t('New pipeline', '新建流水线');

export function Header({ board, onBack, children }: { board: Board; onBack?(): void; children?: ReactNode }) {
  return (
    <PageHeader title={title}>
      <Link className="muted clip wizard-board" href={hrefOf(board.id, {})}>
        {board.name}
      </Link>
      <span className="grow" />
      <Button tone="quiet" onClick={onBack ?? (() => navigate(hrefOf(board.id, {})))}>
        {onBack ? t('Back', '上一步') : t('Cancel', '取消')}
      </Button>
      {children}
    </PageHeader>
  );
}

interface ReviewProps {
  board: Board;
  draft: Draft;
  /** Default: it is submitted as a new plan. */
  start?(plan: ReturnType<typeof planOf>): Promise<{ warnings: string[] }>;
  children?: ReactNode;
  onChange(draft: Draft): void;
  onBack(): void;
  onStarted(): void;
}

export function Review({ board, draft, start, children, onChange, onBack, onStarted }: ReviewProps) {
  const plan = planOf(draft);
  const starting = useMutation({
    mutationFn: (body: typeof plan) =>
      start?.(body) ?? api.call('submitPlan', { id: board.id, query: { fresh: true }, body }),
    onSuccess({ warnings }) {
      navigate(hrefOf(board.id, {}));
      onStarted();
      for (const warning of warnings) if (!draft.warnings.includes(warning)) toast(warning, 'warning');
    },
  });
  const error = stillRefused(starting.error, starting.variables, plan);
  return (
    <>
      <Header board={board} onBack={onBack}>
        <Button tone="primary" icon={Play} busy={starting.isPending} onClick={() => starting.mutate(plan)}>
          {t(`Start ${plural(draft.tasks.length, 'task')}`, `启动 ${draft.tasks.length} 个任务`)}
        </Button>
      </Header>
      <div className="banners">
        {children}
        {draft.warnings.map((warning) => (
          <Notice key={warning} tone="warning">
            {warning}
          </Notice>
        ))}
        {error instanceof ConnectionLost ? (
          <Notice tone="error" role="alert">
            {isSame(starting.variables, plan)
              ? t(
                  'No answer came, so the tasks may have started. Start again: they are made only once.',
                  '没有收到答复，任务可能已经启动。请再次启动，任务只会创建一次。',
                )
              : t(
                  'The tasks may have started as they were before your edit. Look at the board before you start these.',
                  '修改之前的任务可能已经启动。请先查看看板，再启动这些任务。',
                )}
          </Notice>
        ) : fieldProblem(error, 'tasks') ? (
          <Notice tone="error" role="alert">
            {t(
              'Nothing was started. Mend the marked tasks, and start again.',
              '未启动任何任务。请修改标出的任务后再启动。',
            )}
          </Notice>
        ) : (
          <Problem error={error} />
        )}
      </div>
      <ReviewStep board={board} draft={draft} error={error} onChange={onChange} />
    </>
  );
}
