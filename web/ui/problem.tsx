import { CircleAlert, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ConnectionLost } from '../../src/contract/client.ts';
import { MusterError, messageOf } from '../../src/contract/errors.ts';
import { t } from './preferences.ts';

export function explain(error: unknown): string {
  if (error instanceof ConnectionLost) return t('Muster did not answer. Try again.', 'Muster 没有回应，请重试。');
  return messageOf(error);
}

/** What the server said about one field of a request, or about anything inside that field. */
export function fieldProblem(error: unknown, name: string): string | undefined {
  const fields = (error instanceof MusterError && (error.details.fields as Record<string, string>)) || {};
  return Object.entries(fields).find(
    ([path]) => path === name || path.startsWith(`${name}[`) || path.startsWith(`${name}.`),
  )?.[1];
}

export type Tone = 'info' | 'good' | 'warning' | 'error' | 'critical';

interface NoticeProps {
  tone: Tone;
  icon?: LucideIcon;
  title?: ReactNode;
  children?: ReactNode;
  actions?: ReactNode;
  role?: 'alert' | 'status';
}

export function Notice({ tone, icon, title, children, actions, role }: NoticeProps) {
  const Icon = icon ?? (tone === 'info' ? Info : tone === 'warning' ? TriangleAlert : CircleAlert);
  return (
    <div className="notice" data-tone={tone} role={role}>
      <Icon aria-hidden />
      <div className="notice-text">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}

/** `shownBeside` names the fields that show their own problems. */
export function Problem({ error, shownBeside = [] }: { error: unknown; shownBeside?: string[] }) {
  if (!error || shownBeside.some((name) => fieldProblem(error, name))) return null;
  return (
    <Notice tone="error" role="alert">
      {explain(error)}
    </Notice>
  );
}
