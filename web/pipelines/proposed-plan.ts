import type { Plan } from '../../src/contract/plan.ts';
import { api } from '../data/api.ts';
import { reread } from '../data/queries.ts';
import { askBeforeLosing } from '../ui/confirmation.tsx';
import { t } from '../ui/preferences.ts';
import { isKept, useKept } from '../ui/store.ts';
import { toastProblem } from '../ui/toast.tsx';
import { type Draft, draftOf, type planOf } from './draft.ts';

const keyOf = (proposalId: string) => `pipeline.${proposalId}`;

/** Why it would be a loss to drop the proposal, if it would. */
export const editsTo = (proposalId: string) =>
  isKept(keyOf(proposalId)) && t('You have edited the proposed plan.', '你修改过这个方案。');

export const discardProposal = (id: string, afterwards?: () => void) =>
  askBeforeLosing(editsTo(id), t('Discard', '放弃'), () =>
    api.call('dismissProposal', { id }).then(afterwards, toastProblem),
  );

/** A proposed plan with this tab's edits. The chat and the wizard show and start the same. */
export function useProposedPlan(id: string, proposed: Plan) {
  const [edited, setEdited] = useKept<Draft | null>(keyOf(id), null);
  return {
    draft: edited ?? draftOf(proposed),
    isEdited: !!edited,
    change: setEdited,
    async start(plan: ReturnType<typeof planOf>) {
      const started = await api.call('startProposal', { id, body: edited ? { plan } : {} });
      await Promise.all([reread('chatProposals'), reread('getProposal')]);
      setEdited(null);
      return started;
    },
  };
}
