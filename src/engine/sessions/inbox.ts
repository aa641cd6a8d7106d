// Only the run that holds a session writes its transcript. Everyone else leaves mail.
import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson, toJson } from '../../platform/db/schema.ts';
import type { UserMessage } from './entry.ts';

export type Mail = Omit<UserMessage, 'role'>;

export async function postMail(tx: Tx, sessionId: string, mail: Mail): Promise<void> {
  const message = toJson<UserMessage>({ role: 'user', ...mail });
  await tx.rows('inbox').insert({ session_id: sessionId, at: tx.now, message });
}

export async function waitingMail(reader: Reader, sessionId: string): Promise<UserMessage[]> {
  return (await reader.rows('inbox', { session_id: sessionId }).all('id')).map((row) => fromJson(row.message));
}

/** The caller puts the mail into the transcript in the same transaction, so each piece arrives exactly once. */
export async function takeMail(tx: Tx, sessionId: string): Promise<UserMessage[]> {
  const mail = await waitingMail(tx, sessionId);
  if (mail.length > 0) await tx.rows('inbox', { session_id: sessionId }).delete();
  return mail;
}
