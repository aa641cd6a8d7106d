import { BookmarkPlus, ChartNoAxesColumnIncreasing, GitMerge, X } from 'lucide-react';
import type { Card } from '../../src/contract/card.ts';
import { helps, taskCommands } from '../../src/contract/moves.ts';
import { type Priority, priorities } from '../../src/contract/plan.ts';
import { changeTask } from '../data/change-task.ts';
import { reuseActions } from '../pipelines/card-actions.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { count } from '../ui/format.ts';
import { Menu } from '../ui/menu.tsx';
import { t } from '../ui/preferences.ts';
import { useStore } from '../ui/store.ts';
import { toastProblem } from '../ui/toast.tsx';
import { commandIcons, give } from './commands.tsx';
import { land, landableAmong, landMany } from './landing.ts';
import { useScope } from './scope.ts';
import { commandNames, priorityNames } from './words.ts';

async function setPriority(cards: Card[], priority: Priority): Promise<void> {
  for (const { id, version, priority: old } of cards)
    if (old !== priority) await changeTask({ id, version, priority: old }, { priority });
}

export function SelectionBar({ cards }: { cards: Card[] }) {
  const scope = useScope();
  const ids = useStore(scope.selection);
  const selected = ids.size > 0 ? cards.filter(({ id }) => ids.has(id)) : [];
  if (selected.length === 0) return null;
  const landable = landableAmong(scope, selected);
  const [only] = landable.length === 1 ? landable : [];
  const clear = () => scope.selection.set(new Set());
  const toPriority = (priority: Priority) => ({
    label: priorityNames[priority],
    run: () => setPriority(selected, priority).catch(toastProblem),
  });
  return (
    <section className="selection-bar" aria-label={t('Selection', '所选任务')}>
      <strong>{t(`${count(selected.length)} selected`, `已选 ${count(selected.length)} 个`)}</strong>
      {taskCommands.map((command) => {
        // Reopening a completed task takes words of its own.
        const takers = selected.filter(
          (card) => helps(card, command) && !(command === 'retry' && card.status === 'completed'),
        );
        return (
          takers.length > 0 && (
            <Button
              key={command}
              tone={command === 'start' ? 'primary' : undefined}
              icon={commandIcons[command]}
              onClick={() => give(scope, command, takers).then(clear)}
            >
              {commandNames[command]} {takers.length < selected.length && count(takers.length)}
            </Button>
          )
        );
      })}
      {landable.length > 0 && (
        <Button icon={GitMerge} onClick={() => (only ? land(scope, only) : landMany(scope, landable)).then(clear)}>
          {t('Land', '合入')} {landable.length < selected.length && count(landable.length)}
        </Button>
      )}
      <Menu
        items={() => priorities.map(toPriority)}
        trigger={<Button icon={ChartNoAxesColumnIncreasing}>{t('Priority', '优先级')}</Button>}
      />
      <Menu
        items={() =>
          reuseActions(
            scope.boardId,
            selected.map(({ id }) => id),
          )
        }
        trigger={<Button icon={BookmarkPlus}>{t('Reuse', '复用')}</Button>}
      />
      <IconButton icon={X} label={t('Clear the selection', '取消选择')} onClick={clear} />
    </section>
  );
}
