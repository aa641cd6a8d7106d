import {
  Archive,
  Ban,
  Circle,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleX,
  LoaderCircle,
  type LucideIcon,
} from 'lucide-react';
import type { Column } from '../../src/contract/moves.ts';
import { type Priority, priorities } from '../../src/contract/plan.ts';
import type { Status } from '../../src/contract/task.ts';
import { classes } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { priorityNames } from './words.ts';

const glyphs: Record<Status | Column, [LucideIcon, tone: string]> = {
  triage: [CircleDashed, 'calm'],
  backlog: [Circle, 'calm'],
  ready: [CircleDot, 'calm'],
  running: [LoaderCircle, 'info'],
  completed: [CircleCheck, 'good'],
  failed: [CircleX, 'error'],
  cancelled: [Ban, 'calm'],
  blocked: [CirclePause, 'warning'],
  archived: [Archive, 'calm'],
};

export function StatusGlyph({ status, still }: { status: Status | Column; still?: boolean }) {
  const [Icon, tone] = glyphs[status];
  return <Icon className={classes('toned', status === 'running' && !still && 'spin')} data-tone={tone} aria-hidden />;
}

export function PriorityGlyph({ priority }: { priority: Priority }) {
  const bars = priorities.length - priorities.indexOf(priority);
  return (
    <svg className="priority" viewBox="0 0 14 14" role="img">
      <title>{t(`${priorityNames[priority]} priority`, `优先级：${priorityNames[priority]}`)}</title>
      {priority === 'urgent' ? (
        <path
          className="urgent"
          fillRule="evenodd"
          d="M4 1h6a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H4a3 3 0 0 1-3-3V4a3 3 0 0 1 3-3m2.2 2.5v4.5h1.6V3.5zm0 5.6v1.6h1.6V9.1z"
        />
      ) : (
        [1, 2, 3].map((bar) => (
          <rect
            key={bar}
            x={bar * 4 - 2.5}
            y={11 - bar * 3}
            width={3}
            height={1 + bar * 3}
            rx={1}
            opacity={bar <= bars ? 1 : 0.25}
          />
        ))
      )}
    </svg>
  );
}
