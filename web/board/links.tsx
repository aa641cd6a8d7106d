// Making and removing dependencies, from the board, the graph and the drawer.

import type { Card } from '../../src/contract/card.ts';
import { MusterError } from '../../src/contract/errors.ts';
import { api } from '../data/api.ts';
import { openDialog } from '../ui/dialog.tsx';
import { t } from '../ui/preferences.ts';
import { toast, toastProblem } from '../ui/toast.tsx';
import { CycleDialog } from './command-dialogs.tsx';
import { askBeforeInterrupting } from './interrupting.tsx';
import type { Scope } from './scope.ts';

async function makeLink(scope: Scope, parent: Card, child: Card): Promise<void> {
  try {
    await api.call('link', { id: child.id, parent: parent.id });
    toast(
      t(`#${child.number} now runs after #${parent.number}.`, `#${child.number} 将在 #${parent.number} 之后运行。`),
      'good',
      { label: t('Undo', '撤销'), run: () => unlink(scope, parent.id, child) },
    );
  } catch (error) {
    if (!(error instanceof MusterError) || error.code !== 'cycle') return toastProblem(error);
    openDialog(<CycleDialog cycle={(error.details.cycle as string[]).flatMap((id) => scope.cards.get(id) ?? [])} />);
  }
}

/** The task may have started since the dialog or the toast appeared. */
const asItIs = ({ cards }: Scope, card: Card) => cards.get(card.id) ?? card;

export const link = (scope: Scope, parent: Card, child: Card) =>
  askBeforeInterrupting(asItIs(scope, child), () => makeLink(scope, parent, child));

export const unlink = (scope: Scope, parent: string, child: Card) =>
  askBeforeInterrupting(asItIs(scope, child), () => api.call('unlink', { id: child.id, parent }).catch(toastProblem));
