// Failures of the machine or the network. They are no fault of the work and may pass, so the run waits and tries again.

import { errorInfo, messageOf, WordedError } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import { lengthen, stillCounts } from '../../platform/backoff.ts';
import type { Tx } from '../../platform/db/database.ts';
import { toJson } from '../../platform/db/schema.ts';
import { networkFailureIn, shortageIn } from '../../platform/shell/outages.ts';
import { say } from './phrases.ts';
import { updateRun } from './queries.ts';
import type { Progress, Run, Wait } from './run.ts';

export class Outage extends WordedError {
  constructor(
    message: Text,
    /** When the try began, if it may have taken long to fail. */
    readonly triedAt?: number,
  ) {
    super(message);
  }
}

export const shortageText = (sign: string) => say.shortage({ sign });

/** The errors that carry the words of Node, git or gh. Any other may only quote the work's own output. */
const OF_MUSTERS_OWN_PROGRAMS = ['internal', 'git_failed', 'needs_setup'];

export function outageBehind(cause: unknown): Outage | undefined {
  if (cause instanceof Outage) return cause;
  const [{ code }, message] = [errorInfo(cause), messageOf(cause)];
  if (!OF_MUSTERS_OWN_PROGRAMS.includes(code)) return undefined;
  const shortage = shortageIn(message);
  if (shortage) return new Outage(shortageText(shortage));
  const network = code === 'git_failed' && networkFailureIn(message);
  return network ? new Outage(say.remoteUnreachable({ line: network.line })) : undefined;
}

export async function waitOut(
  tx: Tx,
  { id, progress }: Run,
  { words: message, triedAt = tx.now }: Outage,
): Promise<Wait> {
  const outage = lengthen(stillCounts(progress.outage, triedAt), tx.now);
  await updateRun(tx, { id, progress: toJson<Progress>({ ...progress, outage }) });
  return { reason: 'outage', message, since: outage.since, until: outage.until };
}
