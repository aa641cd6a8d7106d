import dagre from '@dagrejs/dagre';
import { type Card, needsPerson } from '../../src/contract/card.ts';

export const NODE = { width: 224, height: 104 };
/** On a phone the graph runs from top to bottom. */
export const isUpright = matchMedia('(width < 640px)').matches;
const GAP = { across: 64, down: 20 };

/** The time that a layout takes grows faster than the graph, and more could not be read anyway. */
export const MOST_NODES = 300;
const MOST_EDGES = 1200;

export type Link = [parent: string, child: string];

export function linksAmong(cards: Pick<Card, 'id' | 'after'>[]): Link[] {
  const ids = new Set(cards.map(({ id }) => id));
  return cards.flatMap(({ id, after }) => after.flatMap((parent): Link[] => (ids.has(parent) ? [[parent, id]] : [])));
}

/** Those that are not archived, and their parents. If that is too many, the ones that matter most now. */
export function cardsToDraw(cards: Card[]): { drawn: Card[]; total: number } {
  const parents = new Set(cards.flatMap(({ archived, after }) => (archived ? [] : after)));
  const all = cards.filter(({ id, archived }) => !archived || parents.has(id));
  const rank = (card: Card) =>
    (card.status === 'running' || needsPerson(card) ? 0 : card.status === 'completed' ? 4 : 2) +
    (card.after.length > 0 || parents.has(card.id) ? 0 : 1);
  const drawn = all.length > MOST_NODES ? all.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_NODES) : all;
  return { drawn: drawn.toSorted((a, b) => a.number - b.number), total: all.length };
}

/** Parents stand before their children. Tasks with no link go into rows below. */
export function layOut(ids: string[], links: Link[]): Map<string, { x: number; y: number }> {
  const linked = new Set(links.flat());
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: isUpright ? 'TB' : 'LR',
    ranksep: GAP.across,
    nodesep: GAP.down,
    edgesep: 8,
  });
  for (const id of ids) if (linked.has(id)) graph.setNode(id, { ...NODE });
  for (const [parent, child] of links.slice(0, MOST_EDGES)) graph.setEdge(parent, child, {});
  if (linked.size > 0) dagre.layout(graph);

  const places = new Map(
    [...linked].map((id) => [id, { x: graph.node(id).x - NODE.width / 2, y: graph.node(id).y - NODE.height / 2 }]),
  );
  const top = Math.max(0, ...[...places.values()].map(({ y }) => y + NODE.height + GAP.across));
  const loose = ids.filter((id) => !linked.has(id));
  const perRow = Math.max(isUpright ? 2 : 3, Math.ceil(Math.sqrt(loose.length / 1.5)));
  loose.forEach((id, index) => {
    places.set(id, {
      x: (index % perRow) * (NODE.width + (isUpright ? GAP.down : GAP.across)),
      y: top + Math.floor(index / perRow) * (NODE.height + GAP.down),
    });
  });
  return places;
}
