import { GitMerge } from 'lucide-react';
import { Link } from 'wouter';
import type { QueuePlace } from '../../src/contract/landing.ts';
import { useApi } from '../data/queries.ts';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';
import { taskHref } from './scope.ts';

const MOST_NAMED = 12;

const stateNames: Record<QueuePlace['state'], string> = {
  landing: t('Being checked:', '正在检查：'),
  queued: t('Next:', '接下来：'),
  waiting: t('Held up:', '暂缓：'),
};

/** One task alone is no queue, and its card says as much. */
export function QueueBanner({ boardId }: { boardId: string }) {
  const queue = useApi('listQueue', { id: boardId }).data?.items ?? [];
  if (queue.length < 2) return null;
  return (
    <Notice tone="info" icon={GitMerge}>
      <div className="row wrap">
        <strong>{t('Merge queue', '合入队列')}</strong>
        {Object.entries(stateNames).map(([state, name]) => {
          const places = queue.filter((place) => place.state === state);
          return (
            places.length > 0 && (
              <span key={state} className="row wrap">
                {name}
                {places.slice(0, MOST_NAMED).map(({ id, number, title }) => (
                  <Link key={id} className="link" href={taskHref(boardId, id)} title={title}>
                    #{number}
                  </Link>
                ))}
                {places.length > MOST_NAMED && `+${places.length - MOST_NAMED}`}
              </span>
            )
          );
        })}
      </div>
    </Notice>
  );
}
