import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from 'react';
// Boxes and the lines between them, laid out by their links. A line is drawn by dragging, and removed by its button.

import {
  Background,
  BaseEdge,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  type FitViewOptions,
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
import { IconButton } from '../ui/button.tsx';
import { classes } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { isUpright, type Link, layOut, NODE } from './layout.ts';

import '@xyflow/react/base.css';
import './graph.css';

export interface Box {
  id: string;
  status: string;
  isOpen: boolean;
  content: ReactNode;
}

export interface Line {
  link: Link;
  tone: 'faint' | 'good' | 'error';
  label: string;
  /** Absent if it cannot be removed. */
  removal?: { label: string; run(): void };
}

type BoxNode = Node<{ box: Box }>;
type LineEdge = Edge<Pick<Line, 'removal'>>;

/** The graph pans while a line is held within 40 px of its edge, so no handle may lie that close. */
const FIT: FitViewOptions = { maxZoom: 1, padding: isUpright ? { x: '24px', y: '48px' } : { x: '48px', y: '24px' } };
const LEAST_READABLE_ZOOM = 0.6;

function BoxView({ data: { box }, isConnectable }: NodeProps<BoxNode>) {
  return (
    <article className={classes('card graph-card', box.isOpen && 'open')} data-card={box.id} data-status={box.status}>
      <Handle
        isConnectable={isConnectable}
        isConnectableStart={isConnectable}
        type="target"
        position={isUpright ? Position.Top : Position.Left}
      />
      {box.content}
      <Handle
        isConnectable={isConnectable}
        isConnectableStart={isConnectable}
        type="source"
        position={isUpright ? Position.Bottom : Position.Right}
      />
    </article>
  );
}

function LineView(props: EdgeProps<LineEdge>) {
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
            label={removal.label}
            onClick={removal.run}
          />
        </EdgeLabelRenderer>
      )}
    </>
  );
}

const nodeTypes = { box: BoxView };
const edgeTypes = { line: LineView };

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

interface Props {
  boxes: Box[];
  lines: Line[];
  first: string | undefined;
  note?: string | false;
  /** Absent if no line can be drawn. */
  onLink?(parent: string, child: string): void;
}

export function Canvas({ boxes, lines, first, note, onLink }: Props) {
  const [chosenEdge, setChosenEdge] = useState<string>();
  const [wasMoved, setMoved] = useState(false);
  // A change of status moves nothing.
  const shape = JSON.stringify([boxes.map(({ id }) => id), lines.map(({ link }) => link)]);
  const places = useMemo(() => layOut(...(JSON.parse(shape) as [string[], Link[]])), [shape]);

  const nodes = boxes.map(
    (box): BoxNode => ({
      id: box.id,
      type: 'box',
      position: places.get(box.id) ?? { x: 0, y: 0 },
      ...NODE,
      measured: NODE,
      data: { box },
    }),
  );
  const edges = lines.map(({ link: [source, target], label, removal, ...line }): LineEdge => {
    const id = `${source} ${target}`;
    const tone = id === chosenEdge ? 'accent' : line.tone;
    return {
      id,
      source,
      target,
      type: 'line',
      className: `edge-${tone}`,
      ariaLabel: label,
      markerEnd: { type: MarkerType.ArrowClosed, color: `var(--${tone})`, width: 14, height: 14 },
      data: { removal: id === chosenEdge ? removal : undefined },
    };
  });

  /** The whole card takes a line, and not only its handle. */
  const connect: OnConnectEnd = (event, { fromNode, fromHandle }) => {
    const { clientX = 0, clientY = 0 } = ('changedTouches' in event ? event.changedTouches[0] : event) ?? {};
    const to = document.elementFromPoint(clientX, clientY)?.closest('[data-card]')?.getAttribute('data-card');
    if (!fromNode || !to || to === fromNode.id) return;
    const [parent, child] = fromHandle?.type === 'source' ? [fromNode.id, to] : [to, fromNode.id];
    if (!lines.some(({ link }) => link[0] === parent && link[1] === child)) onLink?.(parent, child);
  };

  return (
    <div className="graph">
      <ReactFlow
        {...{ nodes, edges, nodeTypes, edgeTypes }}
        aria-label={t('Dependency graph', '依赖图')}
        minZoom={0.1}
        panOnScroll
        nodesDraggable={false}
        nodesConnectable={!!onLink}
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
        <Zoom layout={places} follows={!wasMoved} first={first} />
        {note && (
          <Panel position="top-center" className="panel graph-note">
            {note}
          </Panel>
        )}
      </ReactFlow>
    </div>
  );
}
