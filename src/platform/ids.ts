import { randomBytes } from 'node:crypto';

/** A random id that is safe in paths, refs and URLs. The prefix tells a reader what it names. */
export function newId(prefix: string): string {
  return `${prefix}_${randomBytes(6).toString('hex')}`;
}
