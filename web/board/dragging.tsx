// Dragging with a mouse or a finger: a card to a column, or a line to a card. For the keyboard, see card-keys.ts.
import {
  type CollisionDetection,
  DndContext,
  type DragMoveEvent,
  DragOverlay,
  MouseSensor,
  TouchSensor,
  useSensor,
  useSensors,
} from '@dnd-kit/core';
import type { ReactNode } from 'react';
import type { Column } from '../../src/contract/moves.ts';
import { useStore } from '../ui/store.ts';
import { drop, withSelection } from './commands.tsx';
import { link } from './links.tsx';
import { type Drag, useScope } from './scope.ts';

const mouse = { activationConstraint: { distance: 5 } };
// A short touch scrolls.
const touch = { activationConstraint: { delay: 250, tolerance: 8 } };
// On a phone that is about a column a second.
const autoScroll = { threshold: { x: 0.08, y: 0.08 }, acceleration: matchMedia('(pointer: coarse)').matches ? 1.2 : 4 };
const silent = { onDragStart() {}, onDragOver() {}, onDragEnd() {}, onDragCancel() {} } as never;
const accessibility = { announcements: silent, screenReaderInstructions: { draggable: '' }, restoreFocus: false };

/** Asks the page what is under the pointer. Measured boxes go stale in lists that scroll and change. */
const underPointer: CollisionDetection = ({ active, pointerCoordinates: pointer }) => {
  if (!pointer) return [];
  const name = active.data.current?.kind === 'link' ? 'data-card' : 'data-column';
  const over = document.elementFromPoint(pointer.x, pointer.y)?.closest(`[${name}]`)?.getAttribute(name) ?? undefined;
  return [{ id: 'pointer', data: { over, pointer } }];
};

const dragOf = ({ active, collisions }: Pick<DragMoveEvent, 'active' | 'collisions'>) =>
  ({ ...active.data.current, ...collisions?.[0]?.data }) as Drag;

function Carried() {
  const scope = useScope();
  const card = useStore(scope.drag, (drag) => (drag?.kind === 'move' && drag.pointer ? drag.card : undefined));
  const others = card ? withSelection(scope, card).length - 1 : 0;
  return (
    <DragOverlay dropAnimation={null} className="carrier">
      {card && (
        <div className="card">
          <p className="card-head">
            #{card.number}{' '}
            {others > 0 && (
              <span className="tag" data-tone="info">
                +{others}
              </span>
            )}
          </p>
          <p className="card-title">{card.title}</p>
        </div>
      )}
    </DragOverlay>
  );
}

export function Dragging({ children }: { children: ReactNode }) {
  const scope = useScope();
  // A card that changes column while it is dragged leaves the page, and takes its data along.
  const follow = (event: DragMoveEvent) => scope.drag.set({ ...scope.drag.get(), ...dragOf(event) });
  const end = (event: DragMoveEvent) => {
    const { kind, card, over } = { ...scope.drag.get(), ...dragOf(event) };
    scope.drag.set(undefined);
    if (!over) return;
    const child = scope.cards.get(over);
    if (kind === 'move') drop(scope, card, over as Column);
    else if (child && child.id !== card.id && !child.after.includes(card.id)) link(scope, card, child);
  };
  return (
    <DndContext
      sensors={useSensors(useSensor(MouseSensor, mouse), useSensor(TouchSensor, touch))}
      collisionDetection={underPointer}
      autoScroll={autoScroll}
      accessibility={accessibility}
      onDragStart={({ active }) => scope.drag.set(dragOf({ active, collisions: null }))}
      onDragMove={follow}
      onDragEnd={end}
      onDragCancel={() => scope.drag.set(undefined)}
    >
      {children}
      <Carried />
    </DndContext>
  );
}
