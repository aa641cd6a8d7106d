import { useCallback, useMemo, useState, useSyncExternalStore } from 'react';

/** A value that lives outside React, for components to follow. */
export function createStore<Value>(value: Value) {
  const listeners = new Set<() => void>();
  return {
    get: () => value,
    set(next: Value) {
      value = next;
      for (const listener of listeners) listener();
    },
    subscribe(listener: () => void) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

export type Store<Value> = ReturnType<typeof createStore<Value>>;

export function useStore<Value, Part = Value>(
  store: Store<Value>,
  pick = (value: Value) => value as unknown as Part,
): Part {
  return useSyncExternalStore(store.subscribe, () => pick(store.get()));
}

const keptChanges = createStore(null);

/** For code outside a component, what `useKept` reads and writes. */
export const keptValue = <Value>(key: string): Value | null =>
  JSON.parse(sessionStorage.getItem(`muster.${key}`) ?? 'null');

export function keepValue(key: string, value: unknown, storage = sessionStorage): void {
  storage.setItem(`muster.${key}`, JSON.stringify(value ?? null));
  keptChanges.set(null);
}

/** State that outlasts its component and a reload. In `sessionStorage` it keeps what a person has typed and not sent. */
export function useKept<Value>(key: string, initial: Value, storage = sessionStorage) {
  const name = `muster.${key}`;
  const [blank] = useState(initial);
  const json = useStore(keptChanges, () => storage.getItem(name));
  const value: Value = useMemo(() => JSON.parse(json ?? 'null') ?? blank, [json, blank]);
  const keep = useCallback((next: Value) => keepValue(key, next, storage), [key, storage]);
  return [value, keep] as const;
}

/** Whether anything but blanks is kept for this tab under a key that starts so. */
export function isKept(prefix: string): boolean {
  return Object.entries(sessionStorage).some(
    ([name, json]) => name.startsWith(`muster.${prefix}`) && !/^(null|\{\}|"(\s|\\[nt])*")$/.test(json),
  );
}
