import { CircleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button.tsx';
import { t } from './preferences.ts';
import { explain } from './problem.tsx';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <div className="empty">
      <Icon aria-hidden />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

/** Stands in for what has not been loaded: while it is on its way, or because it failed. */
export function Pending({ of }: { of?: { error?: unknown; refetch?(): unknown } }) {
  if (of?.error) {
    const retry = of.refetch && <Button onClick={() => of.refetch?.()}>{t('Try again', '重试')}</Button>;
    return (
      <Empty icon={CircleAlert} title={t('This could not be loaded', '加载失败')} action={retry}>
        {explain(of.error)}
      </Empty>
    );
  }
  return (
    <div className="skeleton" role="status" aria-label={t('Loading', '加载中')}>
      <i />
      <i />
      <i />
    </div>
  );
}
