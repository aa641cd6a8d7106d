// Chats as the API shows them.

import type { Chat, ChatMember } from '../../contract/chat.ts';
import type { Unrendered } from '../../contract/text.ts';
import { nothingSpent, spentBy } from '../../engine/budgets/ledger.ts';
import { getRun, helpersOf, topOf } from '../../engine/runs/queries.ts';
import { PREPARING, type Run } from '../../engine/runs/run.ts';
import type { RunEngine, Runs } from '../../engine/runs/runs.ts';
import { type Standing, standingOf, waitingView, waitOfHelpers } from '../../engine/runs/standing.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Reader } from '../../platform/db/database.ts';
import { fromJson } from '../../platform/db/schema.ts';
import { idsOf } from '../../platform/ids.ts';
import { askerOf, chatIdOf, guestsOf } from './members.ts';
import type { ChatRow } from './tables.ts';

function stateOf({ outcome }: Run, { status }: Standing): Chat['state'] {
  if (status !== 'ended') return status === 'parked' ? 'waiting' : status;
  return outcome?.status === 'failed' ? 'failed' : outcome?.status === 'cancelled' ? 'stopped' : 'idle';
}

/** The helpers that a member's turns have started, however far below. */
export async function helpersOfMember(reader: Reader, member: ChatRow): Promise<Run[]> {
  const own: Run[] = [];
  for (const helper of await helpersOf(reader, { taskId: null, chatId: chatIdOf(member) }))
    if ((await topOf(reader, helper)).sessionId === member.id) own.push(helper);
  return own;
}

/** Between its turns, a member waits for whatever its sub-agents do. */
export async function standingOfMember(runs: Runs, reader: Reader, member: ChatRow) {
  const run = member.run_id ? await getRun(reader, member.run_id) : undefined;
  const helpers = await helpersOfMember(reader, member);
  const standing =
    run && (run.outcome ? { ...run, wait: waitOfHelpers(runs, helpers) } : await standingOf(runs, reader, run));
  const view: Unrendered<ChatMember> = {
    agent_id: member.agent_id,
    session_id: member.id,
    state: run && standing ? stateOf(run, standing) : 'idle',
    activity: standing?.status === 'running' ? (standing.activity ?? PREPARING) : null,
    waiting: waitingView(standing?.wait),
    error: run?.outcome?.status === 'failed' ? run.outcome.error : (standing?.wait?.error ?? null),
    to: run ? await askerOf(reader, run) : null,
    held: fromJson(member.held).flatMap(({ mail: { kind, text, from = null } }) =>
      kind === 'chat' ? { text, from } : [],
    ),
  };
  return { run, helpers, wait: standing?.wait, view };
}

export async function viewChats({ db, runs }: RunEngine, rows: ChatRow[]): Promise<Unrendered<Chat>[]> {
  const [spent, guests] = [await spentBy(db, 'chat_id', idsOf(rows)), await guestsOf(db, idsOf(rows))];
  const views: Unrendered<Chat>[] = [];
  for (const row of rows) {
    const host = await standingOfMember(runs, db, row);
    const all = [host];
    for (const guest of guests.filter(({ host_id }) => host_id === row.id))
      all.push(await standingOfMember(runs, db, guest));
    const live = all.filter(({ run }) => run && !run.outcome);
    const candidates = live.length > 0 ? live : all;
    const shown = candidates.find(({ view }) => view.session_id === row.speaker_id) ?? candidates[0] ?? host;
    const { agent_id, state, activity, waiting, error } = shown.view;
    const goal = fromJson(row.goal);
    views.push({
      id: row.id,
      agent_id: row.agent_id,
      board_id: row.board_id,
      title: fromJson(row.title),
      origin: fromJson(row.origin),
      speaker_id: agent_id,
      state,
      activity,
      waiting,
      error,
      members: all.map(({ view }) => view),
      live_sub_agents: all.flatMap(({ helpers }) => helpers).filter(({ spec }) => spec.work.kind === 'sub_agent')
        .length,
      goal: goal && { ...goal, verification: host.run?.progress.verification ?? goal.verification },
      spent: spent.get(row.id) ?? nothingSpent,
      created_at: isoTime(row.created_at),
      last_active_at: isoTime(row.last_active_at),
    });
  }
  return views;
}
