// Two steps of a conversation with a tool, built and sent as an agent's are, so that whatever would fail a task fails here.

import { buildRequest } from '../../engine/agent/request.ts';
import type { Engine } from '../../engine/engine.ts';
import { type Entry, textOf } from '../../engine/sessions/entry.ts';
import { callModel } from '../../platform/models/call.ts';
import type { Model } from '../../platform/models/catalog.ts';
import type { ModelFailure } from '../../platform/models/failure.ts';
import { say } from './phrases.ts';

const [STALL_SECONDS, LONGEST_SECONDS] = [90, 240];

const SYSTEM_PROMPT = 'This is a test of your connection and your tools. Be brief.';
const QUESTION = 'Call the tool `read` with the path "word.txt". Then reply with the word that the file holds.';
const FILE = 'lantern';

/** No tool is run: every call gets the same made-up result. */
export async function converse(
  { env, clock, tools, db, addresses, models }: Engine,
  model: Model,
): Promise<ModelFailure | undefined> {
  const entries: Entry[] = [
    { seq: 0, at: clock.now(), message: { role: 'user', kind: 'chat', text: QUESTION }, calls: [] },
  ];
  const session = { id: 'connection-test', systemPrompt: SYSTEM_PROMPT, entries };
  const options = {
    env,
    clock,
    stallTimeoutSeconds: STALL_SECONDS,
    signal: AbortSignal.timeout(LONGEST_SECONDS * 1000),
  };
  const step = async () => {
    const result = await callModel(buildRequest(session, model, tools()), options);
    const late = { kind: 'stalled', message: say.tooSlow({ name: model.name, seconds: LONGEST_SECONDS }) } as const;
    return { ...result, failure: result.reply ? undefined : (result.failure ?? late) };
  };

  const { reply, usage, failure } = await step();
  if (!reply) return failure;
  models.listed.noteAnswer(model);
  await db.transact((tx) => addresses.noteModel(tx, model));
  const calls = reply.parts
    .filter((part) => part.type === 'tool-call')
    .map(({ name, input }, position) => ({
      seq: 1,
      position,
      name,
      input,
      state: 'done' as const,
      result: { text: FILE },
    }));
  if (calls.length === 0) {
    const said = textOf(reply).slice(0, 200).toWellFormed();
    return {
      kind: 'bad_reply',
      message: say.calledNoTool({ name: model.name, what: said ? say.onlyWrote({ said }) : say.sentNothing }),
    };
  }
  entries.push({ seq: 1, at: clock.now(), message: { role: 'assistant', model: model.name, usage, ...reply }, calls });
  const second = (await step()).failure;
  return (
    second && {
      ...second,
      message: say.resultRefused({ cause: second.message }),
    }
  );
}
