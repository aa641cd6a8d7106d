// Ticking a file as seen. The server takes the tick off when the file changes.
import { notifyManager, useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '../data/api.ts';
import { reread } from '../data/queries.ts';
import { t } from '../ui/preferences.ts';
import { toastProblem } from '../ui/toast.tsx';

/** A file has one fold while it is ticked and another while it is not, so a tick closes it, and a lapsed one opens it. */
export const foldOf = (path: string, isSeen: boolean) => `${isSeen} ${path}`;

export function useTick(id: string, tree: string, path: string, isTicked: boolean) {
  // The mutation's own state comes a moment after the click, and the box would flick back until then.
  const [wanted, setWanted] = useState<boolean>();
  const { mutate } = useMutation({
    scope: { id: `seen ${id} ${path}` },
    mutationFn: (seen: boolean) => api.call('markSeen', { id, body: { path, tree, seen } }),
    onSuccess: () => reread('listChanges'),
    onError: toastProblem,
  });
  function tick(seen: boolean) {
    setWanted(seen);
    // In the same queue as the list that was read again, so that the old tick never shows in between.
    mutate(seen, { onSettled: notifyManager.batchCalls(() => setWanted(undefined)) });
  }
  return [wanted ?? isTicked, tick] as const;
}

export function SeenBox({ path, isSeen, onChange }: { path: string; isSeen: boolean; onChange(seen: boolean): void }) {
  return (
    <label className="checkbox hint seen-box">
      <input
        type="checkbox"
        aria-label={t(`Seen ${path}`, `已看 ${path}`)}
        checked={isSeen}
        onChange={({ target }) => onChange(target.checked)}
      />
      {t('Seen', '已看')}
    </label>
  );
}
