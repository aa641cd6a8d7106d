/** Each node with the nodes that must come before it. */
export type Parents = ReadonlyMap<string, readonly string[]>;

/**
 * A cycle as a closed path in which each node comes after the next one, such as [a, b, a].
 * The walk keeps its own stack, so a long chain cannot overflow the call stack.
 */
export function findCycle(parents: Parents, starts: Iterable<string> = parents.keys()): string[] | undefined {
  const cleared = new Set<string>();
  for (const start of starts) {
    const path = [{ node: start, next: 0 }];
    const onPath = new Set([start]);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const parent = cleared.has(top.node) ? undefined : parents.get(top.node)?.[top.next++];
      if (parent === undefined) {
        cleared.add(top.node);
        onPath.delete(top.node);
        path.pop();
      } else if (onPath.has(parent)) {
        const nodes = path.map((step) => step.node);
        return [...nodes.slice(nodes.indexOf(parent)), parent];
      } else {
        path.push({ node: parent, next: 0 });
        onPath.add(parent);
      }
    }
  }
  return undefined;
}

/** Adds the name, with a number if it is taken, and returns what it added. */
export function addUnique(names: Set<string>, wanted: string): string {
  let name = wanted;
  for (let count = 2; names.has(name); count++) name = `${wanted}-${count}`;
  names.add(name);
  return name;
}
