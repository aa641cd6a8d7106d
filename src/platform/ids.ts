import { createHash, randomInt, randomUUID } from 'node:crypto';

/** A random id that is safe in paths, refs and URLs. The prefix tells a reader what it names. */
export function newId(prefix: string): string {
  return `${prefix}_${randomUUID().slice(-12)}`;
}

const ROW_IDS = 2 ** 48 - 1;
let lastRowId = randomInt(ROW_IDS);

/**
 * The same for the rows of large tables. Those of one process rise, so a commit writes few pages of each index. They
 * rise by a random step, so one with a mistyped digit seldom names another row.
 */
export function newRowId(prefix: string): string {
  lastRowId = (lastRowId + randomInt(1, 2 ** 16)) % ROW_IDS;
  return `${prefix}_${lastRowId.toString(16).padStart(12, '0')}`;
}

/** A version for a file that is also edited by hand, and so cannot count its own changes. */
export function versionOf(content: Buffer): number {
  return createHash('sha256').update(content).digest().readUIntBE(0, 6);
}

export const idsOf = (items: readonly { id: string }[]) => items.map(({ id }) => id);
