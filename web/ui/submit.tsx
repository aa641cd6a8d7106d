import { useEffect, useRef } from 'react';
import { Button } from './button.tsx';
import { Problem } from './problem.tsx';

interface Props {
  label: string;
  sending: { isPending: boolean; error: unknown };
  /** The fields that show their own problems. */
  shownBeside?: string[];
}

export function Submit({ label, sending, shownBeside }: Props) {
  const row = useRef<HTMLDivElement>(null);
  // A refusal may be about a field that is scrolled out of sight.
  useEffect(() => {
    if (sending.error)
      row.current?.closest('form')?.querySelector('[role=alert]')?.scrollIntoView({ block: 'nearest' });
  }, [sending.error]);
  return (
    <>
      <Problem error={sending.error} shownBeside={shownBeside} />
      <div ref={row} className="row end submit">
        <Button tone="primary" type="submit" busy={sending.isPending}>
          {label}
        </Button>
      </div>
    </>
  );
}
