import type { Proposal } from '../../src/contract/pipeline.ts';
import type { Plan } from '../../src/contract/plan.ts';
import { api } from '../data/api.ts';
import { reread } from '../data/queries.ts';
import { askBeforeLosing } from '../ui/confirmation.tsx';
import { t } from '../ui/preferences.ts';
import { isKept, useKept } from '../ui/store.ts';
import { toastProblem } from '../ui/toast.tsx';
import { type Draft, draftOf, planOf } from './draft.ts';

const keyOf = (proposalId: string) => `pipeline.${proposalId}`;

/** Why it would be a loss to drop the proposal, if it would. */
export const editsTo = ({ id, is_edited }: Proposal) =>
  (is_edited || isKept(keyOf(id))) && t('You have edited the proposed plan.', '你修改过这个方案。');

export const discardProposal = (proposal: Proposal, afterwards?: () => void) =>
  askBeforeLosing(editsTo(proposal), t('Discard', '放弃'), () =>
    api.call('dismissProposal', { id: proposal.id }).then(afterwards, toastProblem),
  );

const SAVED_AFTER_MS = 400;
const saves = new Map<string, number>();

/** A proposed plan with the person's edits. The server gets each valid state of those, for other tabs and for the agent. */
export function useProposedPlan(id: string, proposed: Plan) {
  const [edited, setEdited] = useKept<Draft | null>(keyOf(id), null);
  return {
    draft: edited ?? draftOf(proposed),
    isEdited: !!edited,
    change(draft: Draft) {
      setEdited(draft);
      clearTimeout(saves.get(id));
      // What is refused stays in this tab, and Start shows why.
      const save = () => api.call('changeProposal', { id, body: { plan: planOf(draft) } }).catch(() => {});
      saves.set(id, setTimeout(save, SAVED_AFTER_MS));
    },
    async start(plan: ReturnType<typeof planOf>) {
      const started = await api.call('startProposal', { id, body: edited ? { plan } : {} });
      await Promise.all([reread('chatProposals'), reread('getProposal')]);
      setEdited(null);
      return started;
    },
  };
}
