import { Menu } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { IconButton } from '../ui/button.tsx';
import { t } from '../ui/preferences.ts';

export const SIDEBAR_ID = 'sidebar';

export const lastBoard = {
  get: () => localStorage.getItem('muster.board'),
  set: (id: string) => localStorage.setItem('muster.board', id),
};

/** `attention` is how many things on the page need the person. The tab's title shows it. */
export function PageHeader({
  title,
  attention = 0,
  children,
}: {
  title: string;
  attention?: number;
  children?: ReactNode;
}) {
  useEffect(() => {
    document.title = `${attention > 0 ? `(${attention}) ` : ''}${title} · Muster`;
  }, [title, attention]);
  return (
    <header className="page-header">
      <IconButton className="opens-sidebar" icon={Menu} label={t('Menu', '菜单')} popoverTarget={SIDEBAR_ID} />
      <h1 className="clip">{title}</h1>
      {children}
    </header>
  );
}
