import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../contract/client.ts';
import type { Task } from '../../contract/task.ts';
import type { Progress } from './progress.ts';

export interface Followed {
  id: string;
  /** Its tasks, in the order of the file. */
  taskIds: string[];
  lastEventId: number;
}

export async function readPlan(client: Client, plan: Followed): Promise<{ active: boolean; tasks: Task[] }> {
  const { active, tasks } = await client.call('getPlan', { id: plan.id });
  const byId = new Map(tasks.map((task) => [task.id, task]));
  return { active, tasks: plan.taskIds.flatMap((id) => byId.get(id) ?? []) };
}

/** Shows a plan until nothing more can happen without a person, or until `stop` aborts. */
export async function followPlan(client: Client, plan: Followed, progress: Progress, stop: AbortSignal): Promise<void> {
  const taskIds = new Set(plan.taskIds);
  const done = new AbortController();
  let onNews = () => {};
  const stream = client.follow(plan.lastEventId, done.signal, {
    onEvent(event) {
      plan.lastEventId = event.id;
      if (event.task_id === null || taskIds.has(event.task_id)) progress.onEvent(event);
      onNews();
    },
  });
  const onStop = () => onNews();
  stop.addEventListener('abort', onStop);

  const watch = async () => {
    let finalEventId: number | undefined;
    while (!stop.aborted && !done.signal.aborted) {
      const news = new Promise<void>((resolve) => {
        onNews = resolve;
      });
      const startedAt = performance.now();
      const { active, tasks } = await readPlan(client, plan);
      const readingMs = performance.now() - startedAt;
      progress.show(tasks);
      // The last lines are still on their way when the plan is seen to have stopped.
      finalEventId = active ? undefined : (finalEventId ?? (await client.call('status', {})).last_event_id);
      if (finalEventId !== undefined && plan.lastEventId >= finalEventId) return;
      await news;
      // However large the plan, showing it takes only a small share of the time.
      await sleep(Math.max(50, readingMs * 5));
    }
  };
  try {
    await Promise.race([stream, watch()]);
  } finally {
    done.abort();
    stop.removeEventListener('abort', onStop);
  }
}
