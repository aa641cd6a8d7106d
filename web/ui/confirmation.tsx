import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { closeDialog, Dialog, openDialog } from './dialog.tsx';
import { t } from './preferences.ts';
import { Problem } from './problem.tsx';

interface Props {
  title: string;
  action: string;
  disabled?: boolean;
  run(): Promise<unknown>;
  children: ReactNode;
}

/** Asks before something that cannot be undone. */
export function Confirmation({ title, action, disabled, run, children }: Props) {
  const doing = useMutation({ mutationFn: run, onSuccess: closeDialog });
  return (
    <Dialog title={title}>
      {children}
      <Problem error={doing.error} />
      <div className="row end">
        <Button onClick={closeDialog}>{t('Keep it', '保留')}</Button>
        <Button tone="danger" disabled={disabled} busy={doing.isPending} onClick={() => doing.mutate()}>
          {action}
        </Button>
      </div>
    </Dialog>
  );
}

/** For a step that would throw away what a person has typed or edited. With nothing `atStake`, it goes on at once. */
export function askBeforeLosing(atStake: string | false | null | undefined, action: string, goOn: () => unknown): void {
  if (!atStake) return void goOn();
  openDialog(
    <Confirmation title={t('Lose your changes?', '放弃你的修改？')} action={action} run={async () => goOn()}>
      <p>{atStake}</p>
    </Confirmation>,
  );
}
