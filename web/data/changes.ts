// A task's changes, and which of them the person has before their eyes.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { QueryOf } from '../../src/contract/api.ts';
import type { Seen, Task } from '../../src/contract/task.ts';
import { api } from './api.ts';
import { keyOf } from './queries.ts';

export type ChangesView = NonNullable<QueryOf<'listChanges'>['view']>;

/** The click on Land may be what gave the window the focus. What arrives under that click has not been seen. */
const GLANCE_MS = 1000;

const shown = new Map<string, Seen>();

/** Nothing, unless the task's Changes are open on work that waits to land. */
export const shownOf = (id: string) => shown.get(id);

async function readChanges(id: string, view: ChangesView, target: string) {
  const first = await api.call('listChanges', { id, query: { view, limit: 1000 } });
  const { tree, base, next_cursor: cursor } = first;
  const rest = tree && base && cursor ? await api.all('listChanges', { id, query: { tree, base, cursor } }) : [];
  return { ...first, view, target, items: [...first.items, ...rest] };
}

export type ShownChanges = Awaited<ReturnType<typeof readChanges>>;

export function useChanges({ id, landing }: Task, view: ChangesView) {
  const query = useQuery({
    queryKey: keyOf('listChanges', { id, view, target: landing.target }),
    queryFn: () => readChanges(id, view, landing.target),
    placeholderData: keepPreviousData,
    // No event tells of an edit by hand or of a target that has moved, so an earlier answer is worth nothing.
    gcTime: 0,
    refetchOnWindowFocus: true,
  });
  const { commit, target } = query.data ?? {};
  useEffect(() => {
    const note = () => (commit ? shown.set(id, { commit, target }) : shown.delete(id));
    if (!commit || !shown.has(id)) return void note();
    const timer = setTimeout(note, GLANCE_MS);
    return () => clearTimeout(timer);
  }, [id, commit, target]);
  useEffect(() => () => void shown.delete(id), [id]);
  return query;
}
