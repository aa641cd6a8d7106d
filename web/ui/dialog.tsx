import { X } from 'lucide-react';
import { Fragment, type MouseEvent, type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { IconButton } from './button.tsx';
import { t } from './preferences.ts';
import { createStore, useStore } from './store.ts';

const current = createStore<{ key: number; content: ReactNode }>({ key: 0, content: null });

/** One dialog is open at a time, and a new one replaces it. */
export const openDialog = (content: ReactNode) => current.set({ key: current.get().key + 1, content });
export const closeDialog = () => openDialog(null);

// A dialog belongs to the page that opened it. What was typed in it is kept.
addEventListener('popstate', closeDialog);

export function OpenDialog() {
  const { key, content } = useStore(current);
  return <Fragment key={key}>{content}</Fragment>;
}

function isOnBackdrop({ target, currentTarget, clientX: x, clientY: y }: MouseEvent<HTMLElement>): boolean {
  const { left, right, top, bottom } = currentTarget.getBoundingClientRect();
  return target === currentTarget && (x < left || x > right || y < top || y > bottom);
}

export function Dialog({ title, children }: { title: string; children: ReactNode }) {
  const [ref, titleId] = [useRef<HTMLDialogElement>(null), useId()];
  // Not `closedby="any"`, which takes the click that ends a drag for one beside the dialog that the drop has opened.
  const wasPressedOutside = useRef(false);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('.dialog-body :is(input, textarea, .primary)')?.focus();
    // Closing it gives the focus back to where it was.
    return () => dialog?.close();
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape cancels it
    <dialog
      ref={ref}
      className="dialog"
      aria-labelledby={titleId}
      onCancel={closeDialog}
      onPointerDown={(event) => {
        wasPressedOutside.current = isOnBackdrop(event);
      }}
      onClick={(event) => wasPressedOutside.current && isOnBackdrop(event) && closeDialog()}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        <IconButton icon={X} label={t('Close', '关闭')} onClick={closeDialog} />
      </header>
      <div className="dialog-body">{children}</div>
    </dialog>
  );
}
