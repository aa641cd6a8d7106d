import { createHash, randomUUID } from 'node:crypto';

/** A random id that is safe in paths, refs and URLs. The prefix tells a reader what it names. */
export function newId(prefix: string): string {
  return `${prefix}_${randomUUID().slice(-12)}`;
}

/** A version for a file that is also edited by hand, and so cannot count its own changes. */
export function versionOf(content: Buffer): number {
  return createHash('sha256').update(content).digest().readUIntBE(0, 6);
}
