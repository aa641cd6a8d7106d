// The audit log is the part of the event log that people have caused.

import type { QueryOf } from '../../contract/api.ts';
import type { AuditKind } from '../../contract/audit.ts';
import { type AuditEntry, auditActions, auditKinds } from '../../contract/audit.ts';
import type { EventData, MusterEvent } from '../../contract/events.ts';
import { say } from '../../contract/phrases.ts';
import { atMost, shortened, type Text, type Unrendered, verbatim } from '../../contract/text.ts';
import type { Caller, UserRef } from '../../contract/user.ts';
import { roleWords, statusWords } from '../../contract/words.ts';
import type { Engine } from '../../engine/engine.ts';
import { startOfDay } from '../../platform/clock.ts';
import { readNames } from '../../platform/users/users.ts';
import { visibleTo } from '../access/sight.ts';
import { tasksById } from '../tasks/tasks.ts';

const LONGEST_DETAIL = 1000;

type Event = Unrendered<MusterEvent>;

const short = (value: unknown) => shortened(JSON.stringify(value ?? null), 200);

const changesText = ({ changes }: Unrendered<EventData>['EDITED']) =>
  Object.entries(changes)
    .map(([field, change]) => `${field}: ${short(change.old)} → ${short(change.new)}`)
    .join('; ');

const SIGN_INS = { password: '密码', oidc: '单点登录', link: '链接' };

/** In English, Muster's own values are as the API has them. */
function detailOf(event: Event, named: (id: string) => UserRef): Text {
  const inBoth = (english: string, chinese: string) => say.bilingual({ english, chinese });
  const { kind, data } = event;
  switch (kind) {
    case 'INVITED':
    case 'INVITATION_REVOKED':
      return data.of ? verbatim(data.of.name) : inBoth(data.role, roleWords[data.role][1]);
    case 'USER_JOINED': {
      const from = data.invited_by ? ` ← ${data.invited_by.name}` : '';
      return inBoth(data.role + from, roleWords[data.role][1] + from);
    }
    case 'SIGNED_IN':
      return inBoth(data.by, SIGN_INS[data.by]);
    case 'STATUS_CHANGED':
      return inBoth(`${data.from} → ${data.to}`, `${statusWords[data.from][1]} → ${statusWords[data.to][1]}`);
    default:
      return verbatim(quotedDetailOf(event, named));
  }
}

/** Names, fields and what people wrote, which are the same in every language. */
function quotedDetailOf({ kind, data }: Event, named: (id: string) => UserRef): string {
  switch (kind) {
    case 'BOARD_EDITED': {
      const namesOf = (ids: unknown) => (ids as string[] | null)?.map((id) => named(id).name);
      const { users } = data.changes;
      return changesText({
        ...data,
        changes: { ...data.changes, ...(users && { users: { old: namesOf(users.old), new: namesOf(users.new) } }) },
      });
    }
    case 'EDITED':
      return changesText(data);
    case 'USER_EDITED':
      return `${data.of.name}: ${changesText(data)}`;

    case 'USER_REMOVED':
      return data.of.name;
    case 'CHANNEL_LINKED':
    case 'CHANNEL_UNLINKED':
      return `${data.channel}: ${data.name}`;
    case 'ADMINISTERED':
      return [data.method, data.path, data.name, data.fields.length > 0 && `(${data.fields.join(', ')})`]
        .filter(Boolean)
        .join(' ');
    case 'OWNER_CHANGED':
      return data.owner.name;
    case 'APPROVAL_DECIDED':
      return `${data.approved ? '✓' : '✗'} ${data.tool}: ${data.text}${data.note ? ` (${data.note})` : ''}`;
    case 'EDITED_BY_HAND':
      return data.files.join(', ');
    case 'LANDED':
      return `${data.target} ${data.own_commit ?? data.commit ?? ''}`.trim();
    default: {
      const { name, text, reason, parent, commit } = data as Record<string, unknown>;
      return String(name ?? text ?? reason ?? parent ?? commit ?? '');
    }
  }
}

/** A day alone begins at the server's midnight. */
const timeOf = (moment: string, daysLater = 0) =>
  moment.includes('T') ? Date.parse(moment) : startOfDay(Date.parse(`${moment}T12:00`), daysLater);

/** The latest first, from before the event with that id. */
export async function auditEntries(
  { db, events }: Engine,
  caller: Caller,
  { user, board, kinds, since, until }: QueryOf<'exportAudit'>,
  { after, limit }: { after: number; limit: number },
): Promise<Unrendered<AuditEntry>[]> {
  const found = await events.list(db, {
    boardId: board,
    kinds: kinds?.length ? kinds : auditKinds,
    newestFirst: true,
    after,
    limit,
    where: (row) =>
      row.and([
        user ? row('user_id', '=', user) : row('user_id', 'is not', null),
        ...(since ? [row('at', '>=', timeOf(since))] : []),
        ...(until ? [row('at', '<', timeOf(until, 1))] : []),
      ]),
  });
  const idsIn = (key: 'board_id' | 'task_id') => [...new Set(found.flatMap((event) => event[key] ?? []))];
  const boards = new Map(
    (await db.rows('boards').withIds(idsIn('board_id'))).map(({ id, name }) => [id, { id, name }]),
  );
  const tasks = new Map(
    (await tasksById(db, idsIn('task_id'))).map(({ id, number, spec }) => [id, { id, number, title: spec.title }]),
  );
  const named = await readNames(db);
  const readable = new Set(await visibleTo(db, caller, found));
  return found.map((event) => ({
    id: event.id,
    at: event.at,
    user: event.user as UserRef,
    kind: event.kind as AuditKind,
    action: auditActions[event.kind as AuditKind],
    board: boards.get(event.board_id ?? '') ?? null,
    task: tasks.get(event.task_id ?? '') ?? null,
    detail: readable.has(event) ? atMost(detailOf(event, named), LONGEST_DETAIL) : '',
  }));
}
