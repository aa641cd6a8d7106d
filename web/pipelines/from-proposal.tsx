import { navigate } from 'wouter/use-browser-location';
import type { Board } from '../../src/contract/board.ts';
import { taskHref } from '../board/scope.ts';
import { Story } from '../conversation/story.tsx';
import { api } from '../data/api.ts';
import { useTranscripts } from '../data/history.ts';
import { useApi } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';
import { Pending } from '../ui/states.tsx';
import { useKept } from '../ui/store.ts';
import { type Draft, draftOf } from './draft.ts';
import { dismissProposal, ProposalState, wizardHref } from './proposal.tsx';
import '../board/card.css';
import './pipelines.css';
import { Header, Review } from './start-step.tsx';

export function FromProposal({ board, id }: { board: Board; id: string }) {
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
      start={(body) =>
        api.call('submitPlan', { id: board.id, query: { fresh: true, for_task: proposal.task_id ?? undefined }, body })
      }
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
