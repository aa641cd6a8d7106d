// Dependencies, drawn over the board: those of the card under the pointer, and the one that is being dragged out.
import { useEffect, useState } from 'react';
import { useStore } from '../ui/store.ts';
import { type Scope, useScope } from './scope.ts';

const MOST_LINES = 40;

type Box = Pick<DOMRect, 'left' | 'right' | 'top' | 'bottom'>;

/** Nothing, for a card that is scrolled out of view. */
function boxOf(id: string): Box | undefined {
  const card = document.querySelector(`[data-card="${id}"]`);
  const [box, frame] = [card?.getBoundingClientRect(), card?.closest('.virtual')?.getBoundingClientRect()];
  return box && frame && box.top + box.height / 2 > frame.top && box.top + box.height / 2 < frame.bottom
    ? box
    : undefined;
}

function curve(from: Box | undefined, to: Box | undefined): string[] {
  if (!from || !to) return [];
  const [y1, y2] = [(from.top + from.bottom) / 2, (to.top + to.bottom) / 2];
  const [goesRight, goesLeft] = [to.left >= from.right, to.right <= from.left];
  const [x1, x2] = [goesLeft ? from.left : from.right, goesRight ? to.left : to.right];
  const bend = Math.max(36, Math.abs(x2 - x1) / 2);
  return [`M${x1} ${y1}C${x1 + (goesLeft ? -bend : bend)} ${y1} ${x2 + (goesRight ? -bend : bend)} ${y2} ${x2} ${y2}`];
}

function measure({ drag, cards }: Scope, pairs: [string, string][]): string[] {
  const { kind, card, over, pointer } = drag.get() ?? {};
  if (!card) return pairs.flatMap(([parent, child]) => curve(boxOf(parent), boxOf(child)));
  if (kind !== 'link' || !pointer) return [];
  const end = { left: pointer.x, right: pointer.x, top: pointer.y, bottom: pointer.y };
  return curve(boxOf(card.id), (over && over !== card.id && cards.get(over) && boxOf(over)) || end);
}

export function Lines() {
  const scope = useScope();
  const card = scope.cards.get(useStore(scope.pointedAt) ?? '');
  const all = useStore(scope.cards.state);
  const isDrawing = useStore(scope.drag, (drag) => drag?.kind === 'link');
  const [drawn, setDrawn] = useState('');
  useEffect(() => {
    const pairs = (
      card && all.cards
        ? [
            ...card.after.map((parent) => [parent, card.id]),
            ...scope.cards.childrenOf(card.id).map((child) => [card.id, child.id]),
          ]
        : []
    ).slice(0, MOST_LINES) as [string, string][];
    let frame = 0;
    const draw = () => {
      setDrawn(measure(scope, pairs).join('|'));
      if (isDrawing || pairs.length > 0) frame = requestAnimationFrame(draw);
    };
    draw();
    return () => cancelAnimationFrame(frame);
  }, [scope, card, all, isDrawing]);
  return (
    <svg className="lines" aria-hidden="true">
      <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5" markerHeight="5" orient="auto">
        <path d="M0 0 8 4 0 8z" />
      </marker>
      {drawn
        .split('|')
        .filter(Boolean)
        .map((path) => (
          <path key={path} d={path} markerEnd="url(#arrow)" />
        ))}
    </svg>
  );
}
