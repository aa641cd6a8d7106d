import { Check, X } from 'lucide-react';
import { type ErrorInfo, MusterError } from '../../src/contract/errors.ts';
import { verbatim } from '../../src/contract/text.ts';
import { Button, IconButton } from './button.tsx';
import { count } from './format.ts';
import { t } from './preferences.ts';
import { explain, Notice, type Tone } from './problem.tsx';
import { createStore, useStore } from './store.ts';

const MOST_SHOWN = 3;

interface Toast {
  text: string;
  tone: Tone;
  action?: { label: string; run(): void };
}

const toasts = createStore<Toast[]>([]);
const dismiss = (gone: Toast) => toasts.set(toasts.get().filter((toast) => toast !== gone));

export function toast(text: string, tone: Tone = 'good', action?: Toast['action']): void {
  const added = { text, tone, action };
  toasts.set([...toasts.get().filter((other) => other.text !== text), added].slice(-MOST_SHOWN));
  setTimeout(() => dismiss(added), tone === 'good' && !action ? 3000 : 10_000);
}

export const toastProblem = (error: unknown) => toast(explain(error), 'error');

export function Toasts() {
  return (
    <div className="toasts" role="status">
      {useStore(toasts).map((shown) => (
        <Notice
          key={shown.text}
          tone={shown.tone}
          icon={shown.tone === 'good' ? Check : undefined}
          actions={
            <>
              {shown.action && (
                <Button
                  onClick={() => {
                    dismiss(shown);
                    shown.action?.run();
                  }}
                >
                  {shown.action.label}
                </Button>
              )}
              <IconButton icon={X} label={t('Dismiss', '关闭')} onClick={() => dismiss(shown)} />
            </>
          }
        >
          {shown.text}
        </Notice>
      ))}
    </div>
  );
}

/** For a request about many tasks. */
export function toastRefusals([first, ...others]: { error: ErrorInfo }[]): void {
  const more =
    others.length > 0 ? t(` ${count(others.length)} more refused too.`, ` 另有 ${others.length} 个任务也未执行。`) : '';
  if (first) toastProblem(new MusterError('illegal_move', verbatim(first.error.message + more)));
}
