import { MusterError } from '../../src/contract/errors.ts';
import { isSame, type planOf } from './draft.ts';

type Sent = ReturnType<typeof planOf>;

/** The field that a problem names, with the key of its task: the server counts tasks, and those can move. */
function partAt(plan: Sent, path: string): unknown {
  const [, index, field] = /^(?:tasks\[(\d+)\]\.?)?(\w*)/.exec(path) ?? [];
  const holder: Record<string, unknown> = (index ? plan.tasks[Number(index)] : plan) ?? {};
  return [holder.key, field ? holder[field] : holder];
}

/** What is left of a refusal after some edits: the problems of the fields that are still as they were sent. */
export function stillRefused(error: unknown, sent: Sent | undefined, now: Sent): unknown {
  if (!(error instanceof MusterError) || !sent || isSame(sent, now)) return error;
  const left = Object.entries(error.details.fields ?? {}).filter(([path]) =>
    isSame(partAt(sent, path), partAt(now, path)),
  );
  return left.length > 0 ? new MusterError(error.code, error.words, { fields: Object.fromEntries(left) }) : null;
}
