import '@xyflow/react/base.css';
import './graph.css';
import {
  Background,
  BaseEdge,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  getBezierPath,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  type OnConnectEnd,
  Panel,
  Position,
  ReactFlow,
  useReactFlow,
} from '@xyflow/react';
import { Maximize, Minus, Plus, X } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { Link as Anchor } from 'wouter';
import type { Card } from '../../src/contract/card.ts';
import { CardState } from '../board/card-face.tsx';
import { link, unlink } from '../board/commands.tsx';
import { DiagnosticBadge } from '../board/diagnostics.tsx';
import { StatusGlyph } from '../board/glyphs.tsx';
import { taskHref, useScope } from '../board/scope.ts';
import { statusNames } from '../board/words.ts';
import { IconButton } from '../ui/button.tsx';
import { classes, count } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { cardsToDraw, isUpright, type Link, layOut, linksAmong, NODE } from './layout.ts';

type TaskNode = Node<{ card: Card; isOpen: boolean }>;
type Dependency = Edge<{ removal: string | undefined }>;

const FIT = { maxZoom: 1, padding: '24px' } as const;
const LEAST_READABLE_ZOOM = 0.6;

function TaskBox({ data: { card, isOpen } }: NodeProps<TaskNode>) {
  const status = card.archived ? 'archived' : card.status;
  return (
    <article className={classes('card graph-card', isOpen && 'open')} data-card={card.id} data-status={status}>
      <Handle type="target" position={isUpright ? Position.Top : Position.Left} />
      <p className="card-head">
        <StatusGlyph status={status} />
        <span className="figure">#{card.number}</span>
        <span className="grow clip">{statusNames[status]}</span>
      </p>
      <Anchor className="card-title" href={taskHref(useScope().boardId, card.id)} draggable={false}>
        {card.title}
      </Anchor>
      {card.diagnostics.length > 0 ? <DiagnosticBadge card={card} /> : <CardState card={card} />}
      <Handle type="source" position={isUpright ? Position.Bottom : Position.Right} />
    </article>
  );
}

function DependencyLine(props: EdgeProps<Dependency>) {
  const [path, x, y] = getBezierPath(props);
  const removal = props.data?.removal;
  return (
    <>
      <BaseEdge path={path} markerEnd={props.markerEnd} />
      {removal && (
        <EdgeLabelRenderer>
          <IconButton
            className="unlink nopan"
            style={{ left: x, top: y }}
            icon={X}
            label={removal}
            onClick={() => unlink(props.source, props.target)}
          />
        </EdgeLabelRenderer>
      )}
    </>
  );
}

const nodeTypes = { task: TaskBox };
const edgeTypes = { dependency: DependencyLine };

/** The view follows the layout until the person moves it. If all of it would be too small to read, it shows `first`. */
function Zoom({ layout, follows, first }: { layout: unknown; follows: boolean; first: string | undefined }) {
  const flow = useReactFlow();
  const fit = useEffectEvent(async () => {
    await flow.fitView(FIT);
    if (first && flow.getZoom() < LEAST_READABLE_ZOOM) flow.fitView({ nodes: [{ id: first }], maxZoom: 0.8 });
  });
  useEffect(() => {
    if (layout && follows) fit();
  }, [layout, follows]);
  return (
    <Panel position="bottom-left" className="panel row zoom">
      <IconButton icon={Plus} label={t('Zoom in', '放大')} onClick={() => flow.zoomIn()} />
      <IconButton icon={Minus} label={t('Zoom out', '缩小')} onClick={() => flow.zoomOut()} />
      <IconButton icon={Maximize} label={t('Show all', '显示全部')} onClick={() => flow.fitView(FIT)} />
    </Panel>
  );
}

export default function Graph({ cards, openId }: { cards: Card[]; openId: string | undefined }) {
  const scope = useScope();
  const [chosenEdge, setChosenEdge] = useState<string>();
  const [wasMoved, setMoved] = useState(false);
  const { drawn, total } = useMemo(() => cardsToDraw(cards), [cards]);
  const links = useMemo(() => linksAmong(drawn), [drawn]);
  // A change of status moves nothing.
  const shape = JSON.stringify([drawn.map(({ id }) => id), links]);
  const places = useMemo(() => layOut(...(JSON.parse(shape) as [string[], Link[]])), [shape]);

  const nodes = drawn.map((card): TaskNode => {
    const position = places.get(card.id) ?? { x: 0, y: 0 };
    return { id: card.id, type: 'task', position, ...NODE, measured: NODE, data: { card, isOpen: card.id === openId } };
  });
  const edges = links.map(([source, target]): Dependency => {
    const [id, parent, child] = [`${source} ${target}`, scope.cards.get(source), scope.cards.get(target)];
    const isDead = child?.diagnostics.some((diagnostic) => diagnostic.parent?.id === source);
    const tone = id === chosenEdge ? 'accent' : isDead ? 'error' : parent?.status === 'completed' ? 'good' : 'faint';
    const removal = t(
      `Remove the link from #${parent?.number} to #${child?.number}`,
      `移除 #${parent?.number} 到 #${child?.number} 的依赖`,
    );
    return {
      ...{ id, source, target, type: 'dependency', className: `edge-${tone}` },
      ariaLabel: t(
        `#${child?.number} runs after #${parent?.number}`,
        `#${child?.number} 在 #${parent?.number} 之后运行`,
      ),
      markerEnd: { type: MarkerType.ArrowClosed, color: `var(--${tone})`, width: 14, height: 14 },
      data: { removal: id === chosenEdge && child?.status !== 'completed' ? removal : undefined },
    };
  });

  /** The whole card takes a line, and not only its handle. */
  const connect: OnConnectEnd = (event, { fromNode, fromHandle }) => {
    const { clientX = 0, clientY = 0 } = ('changedTouches' in event ? event.changedTouches[0] : event) ?? {};
    const id = document.elementFromPoint(clientX, clientY)?.closest('[data-card]')?.getAttribute('data-card');
    const [from, to] = [scope.cards.get(fromNode?.id ?? ''), scope.cards.get(id ?? '')];
    if (!from || !to || from === to) return;
    const [parent, child] = fromHandle?.type === 'source' ? [from, to] : [to, from];
    if (!child.after.includes(parent.id)) link(scope, parent, child);
  };

  return (
    <div className="graph">
      <ReactFlow
        {...{ nodes, edges, nodeTypes, edgeTypes }}
        aria-label={t('Dependency graph', '依赖图')}
        minZoom={0.1}
        panOnScroll
        nodesDraggable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        connectOnClick={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        onConnectEnd={connect}
        onMove={(event) => event && setMoved(true)}
        onEdgeMouseEnter={(_, { id }) => setChosenEdge(id)}
        onEdgeClick={(_, { id }) => setChosenEdge(id)}
        onNodeMouseEnter={() => setChosenEdge(undefined)}
        onPaneClick={() => setChosenEdge(undefined)}
      >
        <Background gap={20} />
        <Zoom
          layout={places}
          follows={!wasMoved}
          first={openId ?? drawn.find(({ status }) => status === 'running')?.id ?? links[0]?.[0] ?? drawn[0]?.id}
        />
        {drawn.length < total && (
          <Panel position="top-center" className="panel graph-note">
            {t(
              `The ${count(drawn.length)} most pressing of ${count(total)} tasks. Search or filter to see others.`,
              `共 ${count(total)} 个任务，仅显示最紧要的 ${count(drawn.length)} 个。可通过搜索或筛选查看其他任务。`,
            )}
          </Panel>
        )}
      </ReactFlow>
    </div>
  );
}
