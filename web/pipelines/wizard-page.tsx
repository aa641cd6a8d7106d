import { useSearch } from 'wouter';
import type { Board } from '../../src/contract/board.ts';
import type { Choices } from '../../src/contract/pipeline.ts';
import { useApi } from '../data/queries.ts';
import { Pending } from '../ui/states.tsx';
import { useKept } from '../ui/store.ts';
import { ChooseStep } from './choose-step.tsx';
import { type Draft, draftOf, withNewTask } from './draft.ts';
import { FromProposal } from './from-proposal.tsx';
import { firstAnswers, QuestionsStep } from './questions-step.tsx';
import { Header, Review } from './start-step.tsx';
// New pipeline: a template, a wish or nothing at all becomes a plan, which is reviewed and then submitted like any other.

import '../board/card.css';
import './pipelines.css';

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
