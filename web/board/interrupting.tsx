import type { Card } from '../../src/contract/card.ts';
import { Confirmation } from '../ui/confirmation.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { t } from '../ui/preferences.ts';
import { Doing } from './card-face.tsx';

/** For a change that replaces the task's run. A task that is not in the middle of a step is not asked about. */
export function askBeforeInterrupting(
  { number, activity }: Pick<Card, 'number' | 'activity'>,
  goOn: () => unknown,
): void {
  if (!activity) return void goOn();
  openDialog(
    <Confirmation
      title={t(`Interrupt #${number}?`, `打断 #${number}？`)}
      action={t('Interrupt it', '打断它')}
      run={async () => void goOn()}
    >
      <p>
        {t('This change ends the step that it is in. Its files are kept.', '这项改动会终止它当前的步骤，文件会保留。')}
      </p>
      <p className="muted clip">
        <Doing activity={activity} />
      </p>
    </Confirmation>,
  );
}
