import { useMutation } from '@tanstack/react-query';
import type { ComponentProps } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { taskHref } from '../board/scope.ts';
import { Button } from '../ui/button.tsx';
import { closeDialog, Dialog } from '../ui/dialog.tsx';
import { t } from '../ui/preferences.ts';
import { ChangedSinceApproval, Surprises } from './surprises.tsx';

interface Props extends Pick<ComponentProps<typeof Surprises>, 'task' | 'changes'> {
  action: string;
  land(): Promise<void>;
}

/** Asks before landing work that holds more than a person who has not opened Changes would expect. */
export function LandDialog({ task, changes, action, land }: Props) {
  const { id, board_id, number, landing } = task;
  const sending = useMutation({ mutationFn: land, onSuccess: closeDialog });
  function look(): void {
    closeDialog();
    navigate(taskHref(board_id, id, 'changes'));
  }
  return (
    <Dialog title={t(`Before #${number} lands on ${landing.target}`, `在 #${number} 合入 ${landing.target} 之前`)}>
      {landing.approved_commit && <ChangedSinceApproval />}
      <Surprises task={task} changes={changes} />
      <div className="row end wrap">
        <Button busy={sending.isPending} onClick={() => sending.mutate()}>
          {action}
        </Button>
        <Button tone="primary" onClick={look}>
          {t('See the changes', '查看改动')}
        </Button>
      </div>
    </Dialog>
  );
}
