import { useEffect, useEffectEvent } from 'react';

/**
 * While text is being composed, Enter picks a word and Escape drops it, so no handler on the page may see them.
 * Safari ends the composition before it sends the key, which then has only the code 229 to show for it.
 */
export function hideCompositionKeys(): void {
  addEventListener(
    'keydown',
    (event) => (event.isComposing || event.keyCode === 229) && event.stopImmediatePropagation(),
    true,
  );
}

export const modifierName = /Mac|iP/.test(navigator.platform) ? '⌘' : 'Ctrl';

export const isSubmitKey = (event: { key: string; metaKey: boolean; ctrlKey: boolean }) =>
  event.key === 'Enter' && (event.metaKey || event.ctrlKey);

/** Keys that work anywhere on the page, except while typing or in a dialog or a menu. */
export function useShortcuts(shortcuts: Record<string, (event: KeyboardEvent) => unknown>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const isBusy = (event.target as Element).closest(
      'input:not([type=checkbox]), textarea, select, dialog, [role=menu]',
    );
    if (isBusy || event.defaultPrevented || event.altKey) return;
    const shortcut = shortcuts[event.metaKey || event.ctrlKey ? `Mod+${event.key}` : event.key];
    // A shortcut that returns false leaves the key to others.
    if (shortcut && shortcut(event) !== false) event.preventDefault();
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}
