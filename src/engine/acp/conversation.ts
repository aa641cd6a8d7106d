import { MusterError } from '../../contract/errors.ts';
import type { Acp } from '../../contract/outside.ts';
import { DEFAULT_TURN_SECONDS, presetOf } from '../../contract/outside.ts';
import { assertBelowCaps, openOutsideTurn } from '../budgets/reported.ts';
import { decisionOn } from '../loop/asking.ts';
import { renderLog } from '../loop/compaction.ts';
import { fenced, shorten } from '../loop/prompt.ts';
import { asSaid } from '../loop/request.ts';
import { runToolCalls } from '../loop/tool-calls.ts';
import { Park } from '../runs/lease.ts';
import { isOfKind, isReply } from '../sessions/entry.ts';
import { postMail } from '../sessions/inbox.ts';
import type { Tool, ToolContext } from '../tools/tool.ts';
import { Program } from '../workspaces/program.ts';
import { SERVER_NAME } from './endpoint.ts';
import { programSpecOf } from './launch.ts';
import { OutsideAgent } from './outside-agent.ts';
import { endCall, fingerprintOf, lateResult, Turn } from './turn.ts';

// The steps of the agent loop, for an agent that works through a program of its own.

type Shared = Omit<ToolContext, 'call'>;

/** It has its own for these. Muster's `bash` stays where commands must be cited, since only that one is in the journal with its exit code. */
const ITS_OWN = ['read', 'write', 'edit', 'grep', 'find', 'web_fetch', 'bash'];
const RESTATED_TOKENS = 20_000;
const GO_ON =
  'You were interrupted. A call that was under way may have done all, part or none of its work. Look at the current state, and go on.';

function preamble({ context: { session, run }, setup }: Shared, tools: Tool[]): string {
  const cite = run.job.gate?.isVerified
    ? ' Run each command that you will cite as a credential with its `bash`, since only those are on record.'
    : '';
  const own = `# Your tools here\n\nFor files, commands and the web, use your own tools in place of those named above. These are on the MCP server "${SERVER_NAME}": ${tools.map(({ name }) => name).join(', ')}.${cite}`;
  return [
    session.systemPrompt,
    setup.profile.tools && `Use only tools like these: ${setup.profile.tools.join(', ')}.`,
    own,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function promptFor(shared: Shared, tools: Tool[], remembers: boolean): string {
  const { entries } = shared.context.session;
  const lastReply = entries.findLastIndex(isReply);
  const news = entries.slice(lastReply + 1).flatMap(({ message }) => (message.role === 'user' ? asSaid(message) : []));
  const earlier = entries.slice(0, lastReply + 1);
  const history = !remembers &&
    lastReply >= 0 && [
      earlier.findLast(isOfKind('brief'))?.message.text,
      `# The conversation so far\n\nYou may no longer remember this. Your files are unchanged.\n\n${fenced(shorten(renderLog(earlier, 500), RESTATED_TOKENS))}`,
    ];
  const text = [
    (!remembers || lastReply < 0) && preamble(shared, tools),
    ...(history || []),
    ...(news.length > 0 ? news : [GO_ON]),
  ]
    .filter(Boolean)
    .join('\n\n');
  // To an agent, a prompt that starts with a slash is one of its own commands.
  return text.startsWith('/') ? `The message:\n${text}` : text;
}

async function follow(agent: OutsideAgent, turn: Turn, shared: Shared): Promise<void> {
  const { engine, lease, run } = shared.context;
  const { model, acp } = shared.setup;
  const limit = acp?.timeout_seconds ?? DEFAULT_TURN_SECONDS;
  await engine.drafts.during(run.sessionId, async (show) => {
    for (let isOver = false; !isOver; agent.shift()) {
      const [since, stall] = [engine.clock.now(), engine.config.lastValid.stall_timeout_seconds];
      const left = limit * 1000 - turn.workedMs;
      const patience = turn.hasCallInFlight ? left : Math.min(left, stall * 1000);
      const said = left > 0 ? await agent.peek(patience, lease.signal) : undefined;
      turn.workedMs += engine.clock.now() - since;
      if (!said) {
        const why =
          patience < left
            ? `said nothing for ${stall} s (stall_timeout_seconds)`
            : `took more than ${limit} s for one turn ("timeout_seconds" in its "acp")`;
        throw new MusterError('model_stalled', `${model.name} ${why}, and was stopped.`);
      }
      isOver = await turn.hear(said, shared);
      show(...turn.draft);
    }
  });
  agent.turn = undefined;
}

/** Goes on with a turn whose process is still there, or else settles the calls that its end left open. */
export async function catchUp(shared: Shared): Promise<void> {
  const { context } = shared;
  const { outside, session, lease } = context;
  if (outside?.turn) return follow(outside, outside.turn, shared);
  for (const entry of session.entries.filter(isReply)) {
    const [call] = entry.calls;
    if (!call || call.state === 'done') continue;
    if (call.detail === undefined) {
      await runToolCalls(entry, shared);
      await lease.write((tx) => postMail(tx, session.id, lateResult(call)));
      continue;
    }
    const asked =
      call.state === 'awaiting' && (await context.engine.approvals.about(context.engine.db, session.id, call));
    const decision = asked && (await decisionOn(context, call, async () => asked));
    const isApproved = !!decision && decision.status === 'approved';
    await lease.write(async (tx) => {
      const answered = decision ? { fingerprint: fingerprintOf(decision), isApproved } : undefined;
      await endCall(tx, context, call, {
        text: 'The agent was stopped before this call returned.',
        isError: true,
        answered,
      });
      const verdict = isApproved
        ? 'approved this call. It has not run, so make it again, exactly so'
        : 'rejected this call. Do not try to get the same effect another way';
      if (decision)
        await postMail(tx, session.id, {
          kind: 'notice',
          text: `While you were stopped, the person ${verdict}:\n${fenced(call.detail ?? '')}`,
        });
    });
  }
}

export async function takeTurn(shared: Shared): Promise<void> {
  const { context, setup } = shared;
  const { engine, lease, run, session, workspace } = context;
  const acp = setup.acp as Acp;
  const tools = setup.tools.filter(
    ({ name }) => !ITS_OWN.includes(name) || (name === 'bash' && run.job.gate?.isVerified),
  );
  await assertBelowCaps(engine, engine.db, run);
  await lease.begin({ action: 'thinking', detail: setup.model.name }, async () =>
    run.stop ? Promise.reject(new Park()) : undefined,
  );

  let remembers = true;
  if (!context.outside?.isAlive) {
    await context.outside?.close();
    await context.needFiles();
    context.outside = new OutsideAgent(
      await Program.start(engine, workspace, run, programSpecOf(acp, engine)),
      acp,
      engine,
    );
    const earlier = session.outside?.command === acp.command ? session.outside.id : undefined;
    const id = await context.outside.open(workspace.files, tools, earlier, lease.signal);
    remembers = id === earlier && context.outside.canResume;
    if (!remembers) await lease.write((tx) => session.setOutside(tx, { command: acp.command, id }));
  }

  const last = session.entries.findLast(isReply);
  if (presetOf(acp)?.forgetsCutTurns && (last?.calls.length || last?.message.cutOff)) remembers = false;
  const lastTurn = session.entries.slice(
    session.entries.findLastIndex((entry) => isReply(entry) && entry.calls.length === 0) + 1,
  );
  const answers = new Map(
    lastTurn.flatMap(({ calls: [call] }) =>
      call?.result?.answered ? [[call.result.answered.fingerprint, call.result.answered.isApproved]] : [],
    ),
  );
  const ledgerId = await lease.write(async (tx) => {
    await lease.record(tx, 'MODEL_CALL_STARTED', { model: setup.model.name });
    return openOutsideTurn(tx, run, setup.model, session.outside?.reportedMicros !== undefined);
  });
  const turn = new Turn(context.outside, ledgerId, answers);
  await context.outside.prompt(promptFor(shared, tools, remembers), turn);
  await follow(context.outside, turn, shared);
}
