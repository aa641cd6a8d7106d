import { MusterError } from '../../contract/errors.ts';
import { isReply } from '../sessions/entry.ts';
import type { Session } from '../sessions/session.ts';
import { say } from './phrases.ts';

// Work whose whole result is one tool call, such as a verdict. Prose is no answer, and nobody waits for one for long.

const MOST_STEPS = 40;
const MOST_REFUSED_ANSWERS = 5;

export const answerReminder = (tool: string) =>
  `A reply without a tool call counts for nothing here. Call \`${tool}\` with your answer.`;

export function assertAnswerIsInReach({ entries }: Session, tool: string): void {
  const replies = entries.filter(isReply);
  const refused = replies
    .flatMap(({ calls }) => calls)
    .filter(({ name, result }) => name.toLowerCase() === tool && result?.isError);
  if (refused.length >= MOST_REFUSED_ANSWERS)
    throw new MusterError(
      'inconclusive',
      say.calledWrongly({ tool, count: refused.length, last: refused.at(-1)?.result?.text }),
    );
  if (replies.length >= MOST_STEPS) throw new MusterError('inconclusive', say.neverCalled({ tool, steps: MOST_STEPS }));
}
