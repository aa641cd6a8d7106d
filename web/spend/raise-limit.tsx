import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Exhaustion } from '../../src/contract/budget.ts';
import type { ErrorInfo } from '../../src/contract/errors.ts';
import type { EventData } from '../../src/contract/events.ts';
import { Button } from '../ui/button.tsx';
import { closeDialog, Dialog, openDialog } from '../ui/dialog.tsx';
import { Field, Form, Input } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { Problem } from '../ui/problem.tsx';
import { amount, limitNames } from './budget-fields.tsx';

export const exhaustionOf = (error: ErrorInfo | null) =>
  error?.code === 'budget_exhausted' ? (error as ErrorInfo & Exhaustion) : undefined;

interface Props {
  exhaustion: Exhaustion;
  raise(changes: Record<string, number>): Promise<unknown>;
}

function RaiseDialog({ exhaustion: { limit, allowed, used }, raise }: Props) {
  const [text, setText] = useState(String(allowed * 2 || 1));
  const save = useMutation({ mutationFn: () => raise({ [limit]: Number(text) }), onSuccess: closeDialog });
  return (
    <Dialog title={t('Raise the limit', '提高上限')}>
      <Form onSubmit={save.mutate} busy={save.isPending}>
        <Field
          label={limitNames[limit]}
          hint={t(
            `${amount(limit, used)} of ${amount(limit, allowed)} is used, and still counts.`,
            `已用 ${amount(limit, used)} / ${amount(limit, allowed)}，已用部分仍会计入。`,
          )}
        >
          <Input required type="number" min={allowed} step="any" value={text} onChange={setText} />
        </Field>
        <Problem error={save.error} />
        <div className="row end">
          <Button tone="primary" type="submit" busy={save.isPending}>
            {t('Raise and go on', '提高并继续')}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

export function RaiseLimit(props: Props) {
  return <Button onClick={() => openDialog(<RaiseDialog {...props} />)}>{t('Raise the limit…', '提高上限…')}</Button>;
}

export function lowBudgetText({ limit, used, allowed, model }: EventData['BUDGET_LOW']): string {
  const share = `${amount(limit, used)} / ${amount(limit, allowed)}`;
  return model
    ? t(`${share} is used, so it moved to ${model} to finish`, `已用 ${share}，改用 ${model} 收尾`)
    : t(`${share} is used, so it was told to finish`, `已用 ${share}，已通知它尽快收尾`);
}
