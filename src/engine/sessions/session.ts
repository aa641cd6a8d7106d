import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson, toJson } from '../../platform/db/schema.ts';
import type { Call, Entry, Message, OutsideSession, ToolResult } from './entry.ts';
import { takeMail } from './inbox.ts';

function toEntry(seq: number, at: number, message: Message): Entry {
  const requests = message.role === 'assistant' ? message.parts.filter((part) => part.type === 'tool-call') : [];
  const calls = requests.map(
    ({ name, input, detail }, position): Call => ({
      seq,
      position,
      name,
      input,
      detail,
      state: 'planned',
      result: null,
    }),
  );
  return { seq, at, message, calls };
}

export async function readEntries({ sql }: Reader, sessionId: string, from = 0, limit = 1e9): Promise<Entry[]> {
  const rows = (table: 'messages' | 'tool_calls') =>
    sql
      .selectFrom(table)
      .where('session_id', '=', sessionId)
      .where('seq', '>=', from)
      .where('seq', '<', from + limit);
  const messages = await rows('messages').select(['seq', 'at', 'message']).orderBy('seq').execute();
  const entries = messages.map(({ seq, at, message }) => toEntry(seq, at, fromJson(message)));
  for (const row of await rows('tool_calls').select(['seq', 'position', 'state', 'result', 'started_at']).execute()) {
    const call = entries[row.seq - from]?.calls[row.position];
    if (call) Object.assign(call, { state: row.state, result: fromJson(row.result), startedAt: row.started_at });
  }
  return entries;
}

/**
 * A conversation: its append-only transcript and the journal of its tool calls. It is read once, and then
 * kept in step with what is written. A transaction that fails ends the run's turn, and this copy with it.
 */
export class Session {
  private constructor(
    readonly id: string,
    /** Fixed when the session begins, so that every request has the same prefix. */
    public systemPrompt: string | undefined,
    readonly entries: Entry[],
    public outside: OutsideSession | null = null,
  ) {}

  static async load(reader: Reader, id: string): Promise<Session> {
    const session = await reader.rows('sessions', { id }).first();
    if (!session) return new Session(id, undefined, await readEntries(reader, id));
    return new Session(id, fromJson(session.system_prompt), await readEntries(reader, id), fromJson(session.outside));
  }

  async begin(tx: Tx, systemPrompt: string): Promise<void> {
    await tx.rows('sessions').insert({
      id: this.id,
      system_prompt: toJson(systemPrompt),
      outside: toJson(this.outside),
      created_at: tx.now,
    });
    this.systemPrompt = systemPrompt;
  }

  async setOutside(tx: Tx, outside: OutsideSession | null): Promise<void> {
    await tx.rows('sessions', { id: this.id }).update({ outside: toJson(outside) });
    this.outside = outside;
  }

  /** The tool calls in a reply count as planned from here on. */
  async append(tx: Tx, message: Message): Promise<void> {
    const seq = this.entries.length;
    await tx.rows('messages').insert({ session_id: this.id, seq, at: tx.now, message: toJson(message) });
    this.entries.push(toEntry(seq, tx.now, message));
  }

  /** Returns how many pieces there were. */
  async receiveMail(tx: Tx): Promise<number> {
    const mail = await takeMail(tx, this.id);
    for (const message of mail) await this.append(tx, message);
    return mail.length;
  }

  async journal(tx: Tx, call: Call, state: Call['state'], result: ToolResult | null = null): Promise<void> {
    const startedAt = call.startedAt ?? (state === 'started' ? tx.now : null);
    const { seq, position } = call;
    const progress = { state, result: toJson(result), started_at: startedAt };
    await tx
      .rows('tool_calls')
      .upsert({ session_id: this.id, seq, position, ...progress }, ['session_id', 'seq', 'position'], progress);
    Object.assign(call, { state, result, startedAt });
  }
}
