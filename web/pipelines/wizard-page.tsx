import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useSearch } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { Board } from '../../src/contract/board.ts';
import type { Choices } from '../../src/contract/pipeline.ts';
import { hrefOf, taskHref } from '../board/scope.ts';
import { Story } from '../conversation/story.tsx';
import { api } from '../data/api.ts';
import { useTranscripts } from '../data/history.ts';
import { useApi } from '../data/queries.ts';
import { PageHeader } from '../shell/page.tsx';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { fieldProblem, Notice, Problem } from '../ui/problem.tsx';
import { Pending } from '../ui/states.tsx';
import { useKept } from '../ui/store.ts';
import { toast } from '../ui/toast.tsx';
import { ChooseStep } from './choose-step.tsx';
import { type Draft, draftOf, planOf, withNewTask } from './draft.ts';
import { dismissProposal, ProposalState, wizardHref } from './proposal.tsx';
import { firstAnswers, QuestionsStep } from './questions-step.tsx';
import { ReviewStep } from './review-step.tsx';
// New pipeline: a template, a wish or nothing at all becomes a plan, which is reviewed and then submitted like any other.

import '../board/card.css';
import './pipelines.css';

const title = t('New pipeline', '新建流水线');

function Header({ board, onBack, children }: { board: Board; onBack?(): void; children?: ReactNode }) {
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
  forTask?: string;
  children?: ReactNode;
  onChange(draft: Draft): void;
  onBack(): void;
  onStarted(): void;
}

function Review({ board, draft, forTask, children, onChange, onBack, onStarted }: ReviewProps) {
  const starting = useMutation({
    mutationFn: () =>
      api.call('submitPlan', { id: board.id, query: { fresh: true, for_task: forTask }, body: planOf(draft) }),
    onSuccess({ warnings }) {
      navigate(hrefOf(board.id, {}));
      onStarted();
      for (const warning of warnings) if (!draft.warnings.includes(warning)) toast(warning, 'warning');
    },
  });
  const isAboutTasks = !!fieldProblem(starting.error, 'tasks');
  function change(next: Draft) {
    // What was refused is named by its place in the list.
    if (next.tasks.length !== draft.tasks.length) starting.reset();
    onChange(next);
  }
  return (
    <>
      <Header board={board} onBack={onBack}>
        <Button tone="primary" icon={Play} busy={starting.isPending} onClick={() => starting.mutate()}>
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
        {isAboutTasks ? (
          <Notice tone="error" role="alert">
            {t(
              'Nothing was started. Mend the marked tasks, and start again.',
              '未启动任何任务。请修改标出的任务后再启动。',
            )}
          </Notice>
        ) : (
          <Problem error={starting.error} />
        )}
      </div>
      <ReviewStep board={board} draft={draft} error={starting.error} onChange={change} />
    </>
  );
}

function FromProposal({ board, id }: { board: Board; id: string }) {
  const query = useApi('getProposal', { id });
  const [edited, setEdited] = useKept<Draft | null>(`pipeline.${id}`, null);
  const [, setWish] = useKept(`wish.${board.id}`, '');
  const [transcript] = useTranscripts(id, [id]);
  const proposal = query.data;
  const card = useApi('getTask', { id: proposal?.task_id ?? '' }, { enabled: !!proposal?.task_id }).data;
  const leave = () => navigate(proposal?.task_id ? taskHref(board.id, proposal.task_id) : wizardHref(board.id));
  const discard = (
    <Button onClick={() => dismissProposal(id).then(leave)}>
      {proposal?.activity ? t('Stop', '停止') : t('Discard', '放弃')}
    </Button>
  );

  if (!proposal?.plan)
    return (
      <>
        <Header board={board} onBack={leave} />
        <div className="banners">{proposal && <ProposalState proposal={proposal} actions={discard} />}</div>
        {proposal && transcript?.data ? (
          <Story transcripts={[transcript.data]} activity={null} isLive={!!proposal.activity} />
        ) : (
          <Pending of={query} />
        )}
      </>
    );
  function onStarted() {
    setEdited(null);
    setWish('');
    dismissProposal(id);
  }
  return (
    <Review
      board={board}
      draft={edited ?? draftOf(proposal.plan)}
      forTask={proposal.task_id ?? undefined}
      onChange={setEdited}
      onBack={leave}
      onStarted={onStarted}
    >
      <ProposalState proposal={proposal} actions={discard} />
      {card && (
        <Notice tone="info">
          {card.status === 'completed'
            ? t(`These tasks start from the work of #${card.number}.`, `这些任务将基于 #${card.number} 的成果开始。`)
            : t(
                `#${card.number} stays, and runs after these: it finishes what is left, and its checks judge the whole.`,
                `#${card.number} 会保留，并在这些任务之后运行：完成剩余工作，并用它的检查验收整体。`,
              )}
        </Notice>
      )}
    </Review>
  );
}

/** `madeFrom` tells whether the draft, with its edits, is still that of these answers. */
interface Progress {
  template?: string;
  choices?: Choices;
  draft?: Draft;
  madeFrom?: string;
  step?: 'questions' | 'review';
}

function FromScratch({ board }: { board: Board }) {
  const templates = useApi('listTemplates', { query: { board: board.id } }, { changesUnseen: true });
  const [progress, setProgress] = useKept<Progress>(`pipeline.${board.id}`, {});
  const { step, choices, draft, madeFrom } = progress;
  const go = (changes: Progress) => setProgress({ ...progress, ...changes });
  const review = (source: string, fresh: Draft) =>
    go({ step: 'review', madeFrom: source, draft: madeFrom === source ? draft : fresh });
  const items = templates.data?.items ?? [];
  const template = items.find(({ name }) => name === progress.template);

  if (step === 'review' && draft)
    return (
      <Review
        board={board}
        draft={draft}
        onChange={(draft) => go({ draft })}
        onBack={() => go({ step: madeFrom === 'own' ? undefined : 'questions' })}
        onStarted={() => setProgress({})}
      />
    );
  if (step === 'questions' && template && choices)
    return (
      <>
        <Header board={board} onBack={() => go({ step: undefined })} />
        <QuestionsStep
          board={board}
          template={template}
          value={choices}
          onChange={(choices) => go({ choices })}
          onPlan={(fresh) => review(JSON.stringify(fresh), fresh)}
        />
      </>
    );
  return (
    <>
      <Header board={board} />
      {templates.data ? (
        <ChooseStep
          board={board}
          templates={{ ...templates.data, items }}
          onTemplate={(chosen) =>
            go({
              step: 'questions',
              template: chosen.name,
              choices: chosen === template ? choices : firstAnswers(chosen, board),
            })
          }
          onOwn={() => review('own', withNewTask(draftOf({ name: 'pipeline', tasks: [] }), board.checks))}
        />
      ) : (
        <Pending of={templates} />
      )}
    </>
  );
}

export default function WizardPage({ board }: { board: Board }) {
  const proposalId = new URLSearchParams(useSearch()).get('proposal');
  return (
    <div className="wizard">
      {proposalId ? <FromProposal key={proposalId} board={board} id={proposalId} /> : <FromScratch board={board} />}
    </div>
  );
}
