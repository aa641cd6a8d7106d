import type { HostView } from '../../contract/settings.ts';
import type { Unrendered } from '../../contract/text.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Database } from '../../platform/db/database.ts';
import { runningRuns } from '../runs/queries.ts';
import { CHAT_LANE } from '../runs/run.ts';
import type { Hosts } from './hosts.ts';
import type { HostFacts } from './tables.ts';

/** `own` is how this process stands now, which its last heartbeat may not say yet. */
export async function viewHosts(
  { db, hosts }: { db: Database; hosts: Hosts },
  own?: HostFacts,
): Promise<Unrendered<HostView>[]> {
  const running = await runningRuns(db);
  // If this process does no work, its folder's row is that of a process that has died.
  const all = (await hosts.list(db, { withLost: true })).filter(({ id }) => id !== hosts.ownId || own);
  return all.map(({ id, isLost, startedAt, heartbeatAt, ...stored }) => {
    const { name, pid, version, role, slots, isDraining, problem } = id === hosts.ownId && own ? own : stored;
    const runs = running.filter(({ host }) => host === id);
    return {
      id,
      host: name,
      pid,
      version,
      role,
      problem,
      slots: isLost ? 0 : slots,
      is_lost: isLost,
      is_draining: isDraining,
      only_plans: role === 'run',
      busy_slots: runs.filter(({ lane }) => lane !== CHAT_LANE).length,
      started_at: isoTime(startedAt),
      heartbeat_at: isoTime(heartbeatAt),
      runs: runs.map((run) => ({
        id: run.id,
        board_id: run.boardId,
        task_id: run.taskId,
        chat_id: run.chatId,
        title: run.spec.title,
        actor: run.actor,
        activity: run.activity,
      })),
    };
  });
}
