import * as Dropdown from '@radix-ui/react-dropdown-menu';
import type { LucideIcon } from 'lucide-react';
import type { ReactElement } from 'react';

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  run(): void;
}

/** `items` is asked only when the menu opens. */
export function Menu({ trigger, items }: { trigger: ReactElement; items(): MenuItem[] }) {
  return (
    // A modal one locks scrolling with a style element, which the content security policy forbids.
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>{trigger}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className="menu" align="end" sideOffset={4} collisionPadding={8}>
          <Items items={items} />
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}

function Items({ items }: { items(): MenuItem[] }) {
  return items().map(({ label, icon: Icon, run }) => (
    <Dropdown.Item key={label} className="menu-item" onSelect={run}>
      {Icon && <Icon aria-hidden />}
      {label}
    </Dropdown.Item>
  ));
}
