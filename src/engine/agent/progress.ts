// Notices an agent that is getting nowhere: its calls repeat recent ones, with the same results, and its files do not change.

import { MusterError } from '../../contract/errors.ts';
import { type AssistantMessage, type Call, type Entry, isAbout, isReply, textOf } from '../sessions/entry.ts';
import { postMail } from '../sessions/inbox.ts';
import type { AgentContext } from './context.ts';
import { say } from './phrases.ts';

/** In replies. */
const [TOLD_AFTER, ENDED_AFTER, RECENT, WARNING_LASTS] = [5, 4, 10, 20];
/** An agent that sleeps between looks is waiting for something, so it may look this many times as often. */
const PATIENCE_WITH_POLLING = 5;
const SHORTEST_POLL_MS = 5000;
/** The tools that change no file. */
const LOOKING = ['read', 'grep', 'find'];
const TOPIC = 'no_progress';

/** What differs between two runs of one command, whatever it found. */
const INCIDENTAL =
  /\d+(?:[.,]\d+)? ?(?:[mµnu]?s|secs?|seconds?)\b|duration\w*:? [\d.]+|\d\d?[:_]\d\d[:_]\d\d(?:[._]\d+)?|output_\w+\.log|\b(?:pid|node)[ :=]*\d+|0x[\da-f]{6,}/gi;

/** A tool that refuses in the same words has been misused in the same way, whatever the arguments. */
function signatureOf({ name, input, detail, result }: Call): string {
  const isRefusal = result?.isError && !result.ran && detail === undefined;
  return [
    name,
    isRefusal ? '' : `${detail ?? ''} ${input.replaceAll(/\s/g, '')}`,
    result?.text.replaceAll(INCIDENTAL, ''),
  ].join('\0');
}

const signatures = new WeakMap<Entry, string[]>();

function signaturesOf(reply: Entry<AssistantMessage>): string[] {
  const found =
    signatures.get(reply) ?? (reply.calls.length > 0 ? reply.calls.map(signatureOf) : [textOf(reply.message)]);
  if (reply.calls.every(({ state }) => state === 'done')) signatures.set(reply, found);
  return found;
}

/** After these, looking again at the same things is reasonable. */
const isNews = ({ message }: Entry) =>
  message.role === 'user' && message.kind !== 'notice' && message.kind !== 'reminder';

/** The latest replies that did nothing new, the last first. */
function repeatsIn(replies: Entry<AssistantMessage>[], after: number): Entry<AssistantMessage>[] {
  const lastNew = replies.findLastIndex((reply, index) => {
    const recent = replies.slice(Math.max(0, index - RECENT), index).flatMap(signaturesOf);
    return reply.seq <= after || signaturesOf(reply).some((signature) => !recent.includes(signature));
  });
  return replies.slice(lastNew + 1).reverse();
}

/** A command can print the same each time and still get on with the work. */
async function filesHaveMoved(context: AgentContext, { seq, calls }: Entry): Promise<boolean> {
  const { lease, run, workspace, record } = context;
  if (calls.every(({ name }) => LOOKING.includes(name)) || !record?.start || record.start.pending) return false;
  const tree = await workspace.snapshots.preview(record.start).catch(() => undefined);
  const { trees = [], movedAt = -1 } = run.progress.repeating ?? {};
  if (!tree || trees.includes(tree)) return false;
  const hasMoved = trees.length > 0;
  const repeating = { trees: [...trees, tree].slice(-RECENT), movedAt: hasMoved ? seq : movedAt };
  await lease.goOn(run.phase, { repeating });
  return hasMoved;
}

/** Tells the agent once, and returns true if it has just done so. If the agent goes on as before, the attempt ends. */
export async function noticeNoProgress(
  context: AgentContext,
  by: 'transcript' | 'mail' = 'transcript',
): Promise<boolean> {
  const { engine, lease, run, session } = context;
  // Verifiers and planners have a low limit on steps anyway.
  if (context.answerTool) return false;
  const latest = session.entries.slice(-(RECENT + TOLD_AFTER * PATIENCE_WITH_POLLING) * 2);
  const entries = latest.slice(latest.findLastIndex(isNews) + 1);
  const replies = entries.filter(isReply).filter(({ calls }) => calls.every(({ state }) => state === 'done'));
  const warning = entries.findLast(isAbout(TOPIC));
  const isWarned = !!warning && replies.filter(({ seq }) => seq > warning.seq).length <= WARNING_LASTS;
  const repeats = repeatsIn(replies, Math.max(warning?.seq ?? -1, run.progress.repeating?.movedAt ?? -1));
  const [last] = repeats;
  if (!last || (await filesHaveMoved(context, last))) return false;

  const isPoll = ({ at, calls }: Entry, index: number) =>
    (repeats[index - 1]?.at ?? engine.clock.now()) - at >= SHORTEST_POLL_MS &&
    calls.some(({ input, detail = '' }) => /\bsleep\b/.test(input + detail));
  const weight = repeats.reduce((sum, reply, index) => sum + (isPoll(reply, index) ? 1 : PATIENCE_WITH_POLLING), 0);
  if (weight < (isWarned ? ENDED_AFTER : TOLD_AFTER) * PATIENCE_WITH_POLLING) return false;
  const [call] = last.calls;
  const example = call ? `${call.name} ${(call.detail ?? call.input).slice(0, 200)}` : say.sameReply;
  if (isWarned) throw new MusterError('no_progress', say.noProgress({ example }));
  const ending = context.loop.ownTools?.(run.spec.work).includes('block')
    ? 'call `block` and say what stops you'
    : 'say what stops you';
  const text =
    `You are repeating yourself. Your last ${repeats.length} replies made only calls that you had just made, and got the same results (such as: ${example}). ` +
    `They will not come out differently. Work with what you have learned, try another way, or ${ending}. If you go on like this, the attempt ends.`;
  await lease.write((tx) =>
    by === 'mail'
      ? postMail(tx, session.id, { kind: 'notice', topic: TOPIC, text })
      : session.append(tx, { role: 'user', kind: 'notice', topic: TOPIC, text }),
  );
  return true;
}
