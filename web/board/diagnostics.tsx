import { useMutation } from '@tanstack/react-query';
import { TriangleAlert } from 'lucide-react';
import type { Card } from '../../src/contract/card.ts';
import type { DiagnosticAction } from '../../src/contract/diagnostic.ts';
import { api } from '../data/api.ts';
import { useHistory } from '../data/history.ts';
import { DispatcherDialog } from '../shell/dispatcher-dialog.tsx';
import { Button } from '../ui/button.tsx';
import { closeDialog, Dialog, openDialog } from '../ui/dialog.tsx';
import { t } from '../ui/preferences.ts';
import { Notice, Problem } from '../ui/problem.tsx';
import { Pending } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { NoteDialog } from './command-dialogs.tsx';
import { DescribeDialog } from './describe-dialog.tsx';
import { ruleNames } from './words.ts';

const severityNames = { warning: t('Warning', '警告'), error: t('Error', '错误'), critical: t('Critical', '严重') };

function BlockReasons({ card }: { card: Card }) {
  const history = useHistory(card.id);
  const blocks = history.data?.filter((event) => event.kind === 'BLOCKED');
  return (
    <Dialog title={t(`Why #${card.number} was blocked`, `#${card.number} 的阻塞原因`)}>
      {blocks ? (
        <ol className="stack">
          {blocks.map(({ id, at, data }) => (
            <li key={id}>
              <p className="hint">
                {data.by === 'agent' ? t('By its agent', '由智能体阻塞') : t('By a person', '由人工阻塞')} ·{' '}
                <Ago time={at} />
              </p>
              <p className="plain">{data.reason}</p>
            </li>
          ))}
        </ol>
      ) : (
        <Pending of={history} />
      )}
    </Dialog>
  );
}

/** The actions that show something, or need something typed. The others are one request. */
function dialogFor({ action }: DiagnosticAction, card: Card) {
  if (action === 'comment') return <NoteDialog card={card} command="comment" />;
  if (action === 'edit_and_retry') return <DescribeDialog id={card.id} command="retry" />;
  if (action === 'specify') return <DescribeDialog id={card.id} command="specify" />;
  if (action === 'review_blocks') return <BlockReasons card={card} />;
  return action === 'show_dispatcher' ? <DispatcherDialog /> : undefined;
}

export function Diagnostics({ card }: { card: Card }) {
  const act = useMutation({
    async mutationFn(action: DiagnosticAction) {
      const dialog = dialogFor(action, card);
      if (dialog) return openDialog(dialog);
      if (action.request) await api.send(action.request.method, action.request.path);
      closeDialog();
    },
  });
  return (
    <>
      {card.diagnostics.map((diagnostic) => (
        <Notice
          key={`${diagnostic.rule} ${diagnostic.parent?.id}`}
          tone={diagnostic.severity}
          icon={TriangleAlert}
          title={`${ruleNames[diagnostic.rule]} · ${severityNames[diagnostic.severity]}`}
          actions={diagnostic.actions.map((action) => (
            <Button key={action.action} disabled={act.isPending} onClick={() => act.mutate(action)}>
              {action.label}
            </Button>
          ))}
        >
          {diagnostic.message}
        </Notice>
      ))}
      <Problem error={act.error} />
    </>
  );
}

export function DiagnosticBadge({ card }: { card: Card }) {
  const [worst, ...others] = card.diagnostics;
  if (!worst) return null;
  const dialog = (
    <Dialog title={`#${card.number} ${card.title}`}>
      <Diagnostics card={card} />
    </Dialog>
  );
  return (
    <button
      type="button"
      className="tag above nodrag"
      data-tone={worst.severity}
      title={severityNames[worst.severity]}
      onClick={() => openDialog(dialog)}
    >
      <TriangleAlert aria-hidden />
      <span className="clip">{ruleNames[worst.rule]}</span>
      {others.length > 0 && `+${others.length}`}
    </button>
  );
}
