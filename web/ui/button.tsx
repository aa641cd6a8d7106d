import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';
import { classes } from './format.ts';

interface ButtonProps extends ComponentProps<'button'> {
  icon?: LucideIcon;
  tone?: 'primary' | 'quiet' | 'danger';
  busy?: boolean;
}

export function Button({ icon, tone, busy, className, children, disabled, onClick, ...rest }: ButtonProps) {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className={classes('button', tone, className)}
      disabled={disabled || busy}
      // The second click of a double one comes before `busy` does.
      onClick={(event) => (busy !== undefined && event.detail > 1 ? event.preventDefault() : onClick?.(event))}
      {...rest}
    >
      {Icon && <Icon className={busy ? 'spin' : undefined} aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, className, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button tone="quiet" className={classes('square', className)} aria-label={label} title={label} {...rest} />;
}
