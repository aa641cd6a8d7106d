import { X } from 'lucide-react';
import { Fragment, type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { IconButton } from './button.tsx';
import { t } from './preferences.ts';
import { createStore, useStore } from './store.ts';

const current = createStore<{ key: number; content: ReactNode }>({ key: 0, content: null });

/** One dialog is open at a time, and a new one replaces it. */
export const openDialog = (content: ReactNode) => current.set({ key: current.get().key + 1, content });
export const closeDialog = () => openDialog(null);

export function OpenDialog() {
  const { key, content } = useStore(current);
  return <Fragment key={key}>{content}</Fragment>;
}

export function Dialog({ title, children }: { title: string; children: ReactNode }) {
  const [ref, titleId] = [useRef<HTMLDialogElement>(null), useId()];
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('.dialog-body :is(input, textarea, .primary)')?.focus();
    // Closing it gives the focus back to where it was.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} className="dialog" aria-labelledby={titleId} closedby="any" onCancel={closeDialog}>
      <header>
        <h2 id={titleId}>{title}</h2>
        <IconButton icon={X} label={t('Close', '关闭')} onClick={closeDialog} />
      </header>
      <div className="dialog-body">{children}</div>
    </dialog>
  );
}
