// New pipeline: a template, a wish or nothing at all becomes a plan, which is reviewed and then submitted like any other.
import { useSearch } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import type { Board } from '../../src/contract/board.ts';
import type { Template } from '../../src/contract/pipeline.ts';
import { useApi } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { askBeforeLosing } from '../ui/confirmation.tsx';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';
import { Pending } from '../ui/states.tsx';
import { ChooseStep } from './choose-step.tsx';
import { type Draft, draftOf, isSame, withNewTask } from './draft.ts';
import { FromProposal } from './from-proposal.tsx';
import { OWN, stepHref, useProgress } from './progress.ts';
import { wizardHref } from './proposal.tsx';
import { QuestionsStep } from './questions-step.tsx';
import { Header, Review } from './start-step.tsx';
import '../board/card.css';
import './pipelines.css';

function Questions({ board, template }: { board: Board; template: Template }) {
  const [progress, { name }] = [useProgress(board.id), template];
  const { choices, made, edited } = progress.of(name);
  const review = () => navigate(stepHref(board.id, name, 'review'));
  function onPlan(draft: Draft) {
    // The same answers may have another warning by now, which is no reason to lose an edit.
    const isAsBefore = isSame({ ...draft, warnings: [] }, { ...made, warnings: [] });
    const kept = isAsBefore && edited ? { ...edited, warnings: draft.warnings } : undefined;
    askBeforeLosing(
      edited &&
        !kept &&
        t(
          'These answers make a new graph, which replaces the one that you edited.',
          '这些回答会生成新的任务图，并替换你编辑过的那一个。',
        ),
      t('Make a new graph', '生成新的任务图'),
      () => {
        progress.set(name, { choices, made: draft, edited: kept });
        review();
      },
    );
  }
  return (
    <>
      <Header board={board} onBack={() => navigate(wizardHref(board.id))} />
      {edited && (
        <div className="banners">
          <Notice tone="info" actions={<Button onClick={review}>{t('Open it', '打开')}</Button>}>
            {t('You have edited the graph of this template.', '你已编辑过这个模板的任务图。')}
          </Notice>
        </div>
      )}
      <QuestionsStep
        {...{ board, template, choices, onPlan }}
        onChange={(choices) => progress.set(name, { choices, made, edited })}
      />
    </>
  );
}

function FromScratch({ board, name, step }: { board: Board; name: string; step: string | null }) {
  const templates = useApi('listTemplates', { query: { board: board.id } }, { changesUnseen: true });
  const template = templates.data?.items.find((each) => each.name === name);
  const progress = useProgress(board.id);
  const { choices, made, edited } = progress.of(name);
  const draft = edited ?? (name === OWN ? withNewTask(draftOf({ name: 'pipeline', tasks: [] }), board.checks) : made);

  if (step === 'review' && draft)
    return (
      <Review
        key={name}
        board={board}
        draft={draft}
        onChange={(edited) => progress.set(name, { choices, made, edited })}
        onBack={() => navigate(name === OWN ? wizardHref(board.id) : stepHref(board.id, name, 'questions'))}
        onStarted={() => progress.forget(name)}
      />
    );
  if (template) return <Questions key={name} board={board} template={template} />;
  return (
    <>
      <Header board={board} />
      {templates.data ? <ChooseStep board={board} templates={templates.data} /> : <Pending of={templates} />}
    </>
  );
}

export default function WizardPage({ board }: { board: Board }) {
  const search = new URLSearchParams(useSearch());
  const proposalId = search.get('proposal');
  return (
    <div className="wizard">
      {proposalId ? (
        <FromProposal key={proposalId} board={board} id={proposalId} />
      ) : (
        <FromScratch board={board} name={search.get('template') ?? OWN} step={search.get('step')} />
      )}
    </div>
  );
}
