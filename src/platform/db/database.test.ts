import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { openEmptyDatabase } from '../../../test/support/database.ts';
import { temporaryFolder } from '../../../test/support/files.ts';
import { systemClock } from '../clock.ts';
import { DatabaseAway } from './database.ts';
import { insertInto, prepared } from './prepared.ts';
import { openSqlite } from './sqlite.ts';

const addNote = insertInto('notes');
const notesIn = async (reader) =>
  (await reader.sql.selectFrom('notes').select('text').orderBy('text').execute()).map(({ text }) => text);

async function withNotes(db) {
  await db.transact((tx) => sql`create table notes (text text primary key)`.execute(tx.sql));
  return db;
}

function openFile(path = join(temporaryFolder(), 'db')) {
  const db = openSqlite(path, systemClock);
  onTestFinished(() => db.close());
  return Object.assign(db, { path });
}

test('of transactions that come together, one that fails takes only its own writes with it', async () => {
  const db = await withNotes(await openEmptyDatabase());
  const told = [];
  const writing = (...texts) =>
    db.transact(async (tx) => {
      tx.afterCommit(() => told.push(texts[0]));
      for (const text of texts) await addNote(tx, { text });
      return notesIn(tx);
    });

  const outcomes = await Promise.allSettled([writing('a', 'a'), writing('b'), writing('c', 'b'), writing('d')]);

  expect(outcomes.map(({ value, reason }) => value ?? /unique/i.test(reason.message))).toEqual([
    true,
    ['b'],
    true,
    ['b', 'd'],
  ]);
  expect(told).toEqual(['b', 'd']);
  expect(await notesIn(db)).toEqual(['b', 'd']);
});

test('a transaction that has returned is there for another connection, however many came with it', async () => {
  const db = await withNotes(openFile());
  const other = openFile(db.path);
  const areSeen = Array.from({ length: 100 }, async (_, index) => {
    await db.transactUnflushed((tx) => addNote(tx, { text: String(index) }));
    return (await notesIn(other)).includes(String(index));
  });
  expect(await Promise.all(areSeen)).not.toContain(false);
});

test('when the disk fills, no transaction that is undone with the others passes for written', async () => {
  const db = await withNotes(openFile());
  await sql`pragma max_page_count = 20`.execute(db.sql);
  const texts = ['before', 'x'.repeat(200_000), 'after'];

  const outcomes = await Promise.allSettled(texts.map((text) => db.transact((tx) => addNote(tx, { text }))));

  for (const { reason } of outcomes) expect(reason).toBeInstanceOf(DatabaseAway);
  expect(await notesIn(db)).toEqual([]);
  await db.transact((tx) => addNote(tx, { text: 'later' }));
  expect(await notesIn(db)).toEqual(['later']);
});

test('closing waits for the transactions that were asked for', async () => {
  const path = join(temporaryFolder(), 'db');
  const db = await withNotes(openSqlite(path, systemClock));
  await Promise.all([db.transactUnflushed((tx) => addNote(tx, { text: 'last' })), db.close()]);
  expect(await notesIn(openFile(path))).toEqual(['last']);
});

test('a prepared query answers for the values that it is given, whichever way it was last asked', async () => {
  const db = await withNotes(await openEmptyDatabase());
  for (const text of ['a', 'b']) await db.transact((tx) => addNote(tx, { text }));
  const find = prepared((sql, { text }) => sql.selectFrom('notes').selectAll().where('text', '=', text));

  expect(await find(db, { text: 'a' })).toEqual([{ text: 'a' }]);
  expect(await find.first(db, { text: 'b' })).toEqual({ text: 'b' });
  expect(await find(db, { text: 'none' })).toEqual([]);
  expect(await find.ifAny(db, { text: 'a' })).toEqual([{ text: 'a' }]);
  expect(await find.first(db, { text: 'none' })).toBeUndefined();
});

test('a refused write fails its transaction with its own error, even as the last statement', async () => {
  const db = await withNotes(await openEmptyDatabase());
  const writing = db.transact(async (tx) => {
    for (const text of ['a', 'a']) await addNote(tx, { text });
  });
  await expect(writing).rejects.toThrow(/unique/i);
  await db.transact((tx) => addNote(tx, { text: 'b' }));
  expect(await notesIn(db)).toEqual(['b']);
});
