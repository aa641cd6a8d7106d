// What a person has answered and edited in the wizard. Each template has its own, so looking at one loses nothing of another.
import type { Choices } from '../../src/contract/pipeline.ts';
import { useKept } from '../ui/store.ts';
import type { Draft } from './draft.ts';
import { wizardHref } from './proposal.tsx';

/** Stands for a template's name where there is no template. */
export const OWN = '';

export interface Progress {
  /** Only what differs from the template's own. */
  choices?: Choices;
  /** The graph as the template last made it. */
  made?: Draft;
  edited?: Draft;
}

export function useProgress(boardId: string) {
  const [kept, keep] = useKept<[template: string, Progress][]>(`wizard.${boardId}`, []);
  const all = new Map(kept);
  const without = (...names: string[]) => kept.filter(([name]) => !names.includes(name));
  return {
    of: (name: string) => all.get(name) ?? {},
    set: (name: string, progress: Progress) => keep([...without(name), [name, progress]]),
    forget: (name: string) => keep(without(name)),
    rename: (name: string, to: string) => keep([...without(name, to), [to, all.get(name) ?? {}]]),
  };
}

/** The step is in the address, so the browser's Back and a reload work as the wizard's own. */
export const stepHref = (boardId: string, template: string, step: 'questions' | 'review') =>
  `${wizardHref(boardId)}?${new URLSearchParams({ step, ...(template === OWN ? {} : { template }) })}`;
