// Reading sub-agents, and what follows from their records.

import type { Updateable } from 'kysely';
import { MusterError } from '../../contract/errors.ts';
import type { SubAgent } from '../../contract/sub-agent.ts';
import { type Metadata, type Spent, sumSpent } from '../../contract/task.ts';
import type { Unrendered } from '../../contract/text.ts';
import { spentBy } from '../../engine/budgets/ledger.ts';
import { runsById } from '../../engine/runs/queries.ts';
import type { Run } from '../../engine/runs/run.ts';
import { PREPARING } from '../../engine/runs/run.ts';
import { type Runs, waitForChildren } from '../../engine/runs/runs.ts';
import { standingOf, waitingView } from '../../engine/runs/standing.ts';
import { discardFolder } from '../../engine/workspaces/workspace.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson } from '../../platform/db/schema.ts';
import type { Platform } from '../../platform/platform.ts';
import { say } from './phrases.ts';
import type { Assignment, Returned, SubAgentRow } from './tables.ts';

export interface Member extends Omit<SubAgentRow, 'assignment' | 'returned'>, Assignment {
  run: Run;
  returned: Returned | null;
}

type Filter = { [Column in keyof SubAgentRow]?: NonNullable<SubAgentRow[Column]> };

/** Oldest first. */
export async function findMembers(reader: Reader, equal: Filter): Promise<Member[]> {
  const rows = await reader.rows('sub_agents', equal).all('created_at', 'ordinal');
  const runs = await runsById(
    reader,
    rows.map(({ run_id }) => run_id),
  );
  return rows.map(({ assignment, returned, ...row }) => ({
    ...row,
    ...fromJson(assignment),
    returned: fromJson(returned),
    run: runs.get(row.run_id) as Run,
  }));
}

export async function getMember(reader: Reader, id: string): Promise<Member> {
  const [member] = await findMembers(reader, { id });
  if (!member) throw new MusterError('not_found', say.noSubAgent({ id }));
  return member;
}

export async function updateMember(tx: Tx, { id, run_id }: Member, changes: Updateable<SubAgentRow>): Promise<void> {
  await tx.rows('sub_agents', { id, run_id }).update(changes);
}

export const isLive = ({ run }: Member) => !run.outcome;

export const hasFallen = ({ run: { outcome } }: Member) => !!outcome && outcome.status !== 'completed';

export const unreportedTo = (reader: Reader, sessionId: string) =>
  findMembers(reader, { parent_session_id: sessionId, is_reported: 0 });

/** The sub-agents whose parent can be told how they ended. A chain and a swarm answer as a whole. */
export function dueAmong(members: Member[]): Member[] {
  const isHeldBack = ({ mode, group_id }: Member) =>
    (mode === 'chain' || mode === 'swarm') && members.some((other) => other.group_id === group_id && isLive(other));
  return members.filter((member) => !member.is_reported && !isLive(member) && !isHeldBack(member));
}

/** What it has to show: all of its work, or as much as there was when it wound down. */
export function workOf({
  run: { outcome },
}: Member): { summary: string; metadata: Metadata; commit: string | null } | undefined {
  if (outcome?.status === 'completed') return { ...outcome.claim, commit: outcome.commit };
  return outcome?.status === 'cancelled' && outcome.partial ? { ...outcome.partial, metadata: {} } : undefined;
}

export const waitsForSiblings = (id: string) => waitForChildren(`before:${id}`);

async function viewMember(runs: Runs, reader: Reader, member: Member, spent: Spent): Promise<Unrendered<SubAgent>> {
  const { id, parent_id, group_id, mode, key, prompt, after, run, returned } = member;
  const [{ outcome }, standing, work] = [run, await standingOf(runs, reader, run), workOf(member)];
  const waiting = waitingView(standing.wait);
  const isPending = run.wait?.key === waitsForSiblings(id).key;
  const live = isPending ? 'pending' : waiting ? 'waiting' : standing.status === 'running' ? 'running' : 'queued';
  const ended =
    outcome?.status === 'cancelled' && outcome.cause === 'skipped'
      ? 'skipped'
      : outcome?.status === 'superseded'
        ? 'cancelled'
        : outcome?.status;
  return {
    id,
    parent_id,
    group_id,
    mode,
    key,
    prompt,
    after,
    waiting,
    spent,
    agent_id: member.agentId,
    status: ended ?? live,
    stopping: (!outcome && run.stop?.strategy) || null,
    activity: !outcome && live === 'running' ? (standing.activity ?? PREPARING) : null,
    result: work?.summary ?? null,
    metadata: work?.metadata ?? {},
    error: outcome?.status === 'failed' ? outcome.error : (standing.wait?.error ?? null),
    verification: run.progress.verification ?? null,
    files: returned?.files ?? [],
    conflicts: returned?.conflicts ?? [],
    created_at: isoTime(member.created_at),
    completed_at: isoTime(run.endedAt),
  };
}

export async function viewMembers(runs: Runs, reader: Reader, members: Member[]): Promise<Unrendered<SubAgent>[]> {
  const [first] = members;
  if (!first) return [];
  const spent = [
    ...(await spentBy(
      reader,
      first.task_id ? 'account_id' : 'chat_id',
      [first.task_id ?? first.chat_id ?? ''],
      'lineage',
    )),
  ];
  const views: Unrendered<SubAgent>[] = [];
  for (const member of members) {
    const own = spent.flatMap(([lineage, amount]) => (lineage.includes(member.id) ? amount : []));
    views.push(await viewMember(runs, reader, member, sumSpent(own)));
  }
  return views;
}

/** A completed one's folder goes as soon as no other in its group may still copy it. */
export async function discardSpentForks({ db, home }: Platform, group_id: string): Promise<void> {
  const group = await findMembers(db, { group_id });
  const needed = new Set(
    group.filter(isLive).flatMap(({ run }) => run.spec.workspace.clonedFrom?.map(({ id }) => id) ?? []),
  );
  for (const { id, run } of group)
    if (run.outcome?.status === 'completed' && !needed.has(id)) await discardFolder(home.workspace(id));
}
