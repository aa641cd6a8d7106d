// The tools with which an agent starts sub-agents and looks after them.

import { z } from 'zod';
import { BudgetChanges } from '../../contract/budget.ts';
import { MusterError } from '../../contract/errors.ts';
import { choice, listOf, suggest } from '../../contract/input.ts';
import { cancelStrategies, delegationModes } from '../../contract/sub-agent.ts';
import type { Engine } from '../../engine/engine.ts';
import { Park } from '../../engine/runs/lease.ts';
import { waitForChildren } from '../../engine/runs/runs.ts';
import type { ToolResult } from '../../engine/sessions/entry.ts';
import { type Mail, waitingMail } from '../../engine/sessions/inbox.ts';
import { ToolError } from '../../engine/sessions/tool-error.ts';
import { readRequest } from '../../engine/tools/arguments.ts';
import { parsed, withoutNulls } from '../../engine/tools/loose-input.ts';
import { defineTool, needsApproval, type Tool, type WaitingContext } from '../../engine/tools/tool.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import type { Agents } from '../agents/agents.ts';
import { dueAmong, findMembers, getMember, isLive, type Member, unreportedTo, viewMembers } from './members.ts';
import { AskedList, LooseBudget, readWanted, runsCommands, withoutRepeats } from './requests.ts';
import { outcomeOf, progressOf, takeResultsOf } from './results.ts';
import { forkOf, type Group, type SubAgents } from './sub-agents.ts';

const USUAL_WAIT_SECONDS = 600;
const WaitSeconds = z.coerce
  .number()
  .min(0)
  .max(7 * 24 * 3600)
  .optional();
const Delegation = z.object({
  mode: choice(delegationModes).describe(
    'For all the tasks of this call. In "verified" they run in parallel, and each is judged by itself.',
  ),
  tasks: AskedList,
  wait_seconds: WaitSeconds.describe(`Default ${USUAL_WAIT_SECONDS}, and 0 for spawn.`),
});
type Delegation = z.output<typeof Delegation>;
const FROM_PARENT = 'the agent that you work for';

const idOfCall = ({ context, call }: WaitingContext) => `${context.session.id}-${call.seq}-${call.position}`;
const answer = (value: object): ToolResult => ({ text: JSON.stringify(value) });

/** Waits until the members have ended, the time is up or a person has said something, and then reports on them. */
async function awaitResults(
  { context, call, maxOutputBytes }: WaitingContext,
  { seconds, key, read }: { seconds: number; key: string; read(reader: Reader): Promise<Member[]> },
) {
  const { engine, run, session } = context;
  const until = Math.ceil((call.startedAt ?? 0) + seconds * 1000);
  const mustWait = async (reader: Reader) =>
    (await read(reader)).some(isLive) && (await waitingMail(reader, session.id)).length === 0;
  if (engine.clock.now() < until && !run.stop && (await mustWait(engine.db)))
    throw new Park(async (tx) => ((await mustWait(tx)) ? waitForChildren(key, until) : undefined));

  const members = await read(engine.db);
  const due = dueAmong(await unreportedTo(engine.db, session.id)).filter(({ id, run_id }) =>
    members.some((member) => member.id === id && member.run_id === run_id && !isLive(member)),
  );
  const { reports, markReported } = await takeResultsOf(context, members, due, maxOutputBytes / 4);
  const still_running = members.some(isLive);
  const next = still_running
    ? 'They go on, and each result reaches you by itself. Do other work, or reply without a tool call to wait for them.'
    : undefined;
  return async (tx: Tx) => {
    await markReported(tx);
    return answer({ still_running, results: reports, next });
  };
}

export function delegationTools(engine: Engine, subAgents: SubAgents, agents: Agents): Tool[] {
  /** Returns the group's id. */
  async function startOnce({ mode, tasks }: Delegation, toolContext: WaitingContext): Promise<string> {
    const [{ context }, id] = [toolContext, idOfCall(toolContext)];
    if ((await findMembers(context.engine.db, { group_id: id })).length > 0) return id;
    const wanted = readWanted(mode, tasks, toolContext, agents);
    const group: Group = { id, mode, by: 'agent', fork: await forkOf(context, id) };
    await context.lease.begin({ action: 'waiting', detail: '' }, (tx) =>
      subAgents.start(tx, context, group, mode === 'swarm' ? withoutRepeats(wanted, []).fresh : wanted),
    );
    return id;
  }

  /** Models fan out with several calls in one reply. One that cannot start now is dealt with in its turn. */
  async function startThoseThatFollow(toolContext: WaitingContext): Promise<void> {
    const { context, call: own, toolbox } = toolContext;
    for (const call of context.session.entries[own.seq]?.calls.slice(own.position + 1) ?? []) {
      const { tool, input } = readRequest(toolbox.tools, call, false) as { tool?: Tool; input: Delegation };
      if (tool?.name !== 'delegate' || needsApproval(toolbox, tool, input)) return;
      const refusal = await startOnce(input, { ...toolContext, call }).catch((error) =>
        error instanceof ToolError ? error : Promise.reject(error),
      );
      if (refusal instanceof ToolError) return;
    }
  }

  const delegate = defineTool({
    name: 'delegate',
    effect: 'waiting',
    group: 'working',
    description:
      'Hand parts of your work to sub-agents. Each works on its own copy of your files as they are now, and what it changes is merged back into yours. ' +
      'The call waits for their results, which come in the order asked. If the wait ends first they go on, and their results reach you later. ' +
      'What git ignores, such as installed packages, does not come back. Your background processes end while you wait.',
    input: Delegation,
    detail: ({ mode, tasks }) => `${mode}: ${tasks.map(({ key, prompt }) => key || prompt.slice(0, 60)).join(', ')}`,
    standsFor: ({ tasks }) => runsCommands(tasks),
    async run(input, toolContext) {
      const { mode, wait_seconds } = input;
      const id = await startOnce(input, toolContext);
      await startThoseThatFollow(toolContext);
      return awaitResults(toolContext, {
        seconds: wait_seconds ?? (mode === 'spawn' ? 0 : USUAL_WAIT_SECONDS),
        key: id,
        read: (reader) => findMembers(reader, { group_id: id }),
      });
    },
  });

  const split = defineTool({
    name: 'split',
    effect: 'waiting',

    description:
      'Add members to your swarm, for parts that you have found and will not do yourself. It does not wait, and their results go to the agent ' +
      'that you work for. They start from your files as they are now. Work that a member already has is dropped.',
    input: z.object({ tasks: AskedList }),
    detail: ({ tasks }) => tasks.map(({ key, prompt }) => key || prompt.slice(0, 60)).join(', '),
    standsFor: ({ tasks }) => runsCommands(tasks),
    async run({ tasks }, toolContext) {
      const { context } = toolContext;
      const wanted = readWanted('swarm', tasks, toolContext, agents);
      const fork = await forkOf(context, idOfCall(toolContext));
      return async (tx) => {
        const self = await getMember(tx, context.session.id);
        const { fresh, dropped } = withoutRepeats(wanted, await findMembers(tx, { group_id: self.group_id }));
        const group: Group = { id: self.group_id, mode: 'swarm', by: 'agent', fork };
        const added = fresh.length > 0 ? await subAgents.start(tx, context, group, fresh, self) : [];
        return answer({ added, dropped_as_repeats: dropped });
      };
    },
  });

  const manage = defineTool({
    name: 'sub_agents',
    effect: 'waiting',
    group: 'working',
    partOf: 'delegate',
    description:
      'Look after your sub-agents. list: how they stand, with the results of those that you name. wait: until they have ended. ' +
      'message: tell running ones something. cancel: stop them. resume: let ended or checkpointed ones go on, with their own conversation and files, which lack what you have changed since.',
    input: z.object({
      action: choice(['list', 'wait', 'message', 'cancel', 'resume']),
      ids: listOf(z.string()).optional().describe('Their ids or keys. For list and wait, default: all.'),
      text: z.string().trim().optional().describe('For message and resume.'),
      strategy: choice(cancelStrategies)
        .optional()
        .describe(
          'For cancel. immediate (default) drops the step; graceful returns what there is; checkpoint stays resumable, and keeps you from finishing.',
        ),
      budget: withoutNulls(LooseBudget).optional().describe('For resume: its new limits, counting what it has used.'),
      wait_seconds: WaitSeconds,
    }),
    detail: ({ action, ids = [] }) => `${action} ${ids.join(', ')}`.trim(),
    async run(
      { action, ids = [], text, strategy = 'immediate', budget, wait_seconds = USUAL_WAIT_SECONDS },
      toolContext,
    ) {
      const { session } = toolContext.context;
      async function read(reader: Reader): Promise<Member[]> {
        const all = await findMembers(reader, { parent_session_id: session.id });
        if (ids.length === 0) return action === 'list' ? all : all.filter(({ is_reported }) => !is_reported);
        return [...new Set(ids)].map((name) => {
          const member = all.findLast(({ id, key }) => id === name || key === name);
          const keys = all.map(({ key }) => key);
          if (!member) throw new ToolError(`You have no sub-agent "${name}". ${suggest(name, keys)}`);
          return member;
        });
      }
      if (action === 'wait') return awaitResults(toolContext, { seconds: wait_seconds, key: session.id, read });
      if (action !== 'list' && ids.length === 0) throw new ToolError(`Give "ids": which sub-agents to ${action}.`);
      if (action === 'message' && !text) throw new ToolError('Give "text": what to tell them.');
      const mail: Mail | undefined = text ? { kind: 'person', from: FROM_PARENT, text } : undefined;
      const changes = budget && parsed(BudgetChanges, budget);

      async function act(tx: Tx, member: Member): Promise<void> {
        const { stop } = member.run;
        if (action === 'cancel') return subAgents.cancel(tx, member, strategy, 'agent');
        if (action === 'message') {
          if (!isLive(member)) throw new ToolError('It has ended. Use resume to give it more to do.');
          return mail && engine.runs.sendMail(tx, member.id, mail);
        }
        if (!isLive(member) || stop?.strategy !== 'checkpoint') return subAgents.resume(tx, member, mail, changes);
        if ((await engine.approvals.get(tx, stop.approvalId)).input.by !== 'agent')
          throw new ToolError('A person stopped it, and only they can resume it.');
        await engine.approvals.decide(tx, stop.approvalId, { approve: true, note: text }, mail);
      }

      return async (tx) => {
        const refusals = new Map<string, string>();
        for (const { id } of action === 'list' ? [] : await read(tx)) {
          await act(tx, await getMember(tx, id)).catch((error) =>
            error instanceof MusterError || error instanceof ToolError
              ? refusals.set(id, error.message)
              : Promise.reject(error),
          );
        }
        const members = await read(tx);
        const reports: object[] = [];
        for (const [index, view] of (await viewMembers(engine.runs, tx, members)).entries()) {
          const isRetold = action === 'list' && ids.length > 0 && members[index]?.is_reported;
          reports.push({
            ...(await progressOf(tx, view)),
            ...(isRetold && outcomeOf(view, toolContext.maxOutputBytes / 4 / ids.length)),
            refused: refusals.get(view.id),
          });
        }
        return { ...answer({ sub_agents: reports }), isError: refusals.size > 0 };
      };
    },
  });

  return [delegate, split, manage];
}
