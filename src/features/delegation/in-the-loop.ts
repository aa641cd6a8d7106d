// What the agent loop does about sub-agents between its steps.

import { MusterError } from '../../contract/errors.ts';
import type { Delegation } from '../../engine/agent/delegation.ts';
import type { Profile } from '../../engine/agent/engine.ts';
import { liveEntries } from '../../engine/agent/request.ts';
import { isAbout, isOfKind } from '../../engine/sessions/entry.ts';
import { type Mail, postMail } from '../../engine/sessions/inbox.ts';
import type { Session } from '../../engine/sessions/session.ts';
import { ToolError } from '../../engine/sessions/tool-error.ts';
import type { WorkspaceContext } from '../../engine/workspaces/context.ts';
import type { Reader } from '../../platform/db/database.ts';
import { idsOf } from '../../platform/ids.ts';
import { sections, shorten } from '../../platform/models/prompt-text.ts';
import type { Agents } from '../agents/agents.ts';
import { findMentions, withoutPatterns } from '../agents/mentions.ts';
import { dueAmong, findMembers, getMember, unreportedTo, workOf } from './members.ts';
import { takeResultsOf } from './results.ts';
import { forkOf, type Group, type SubAgents } from './sub-agents.ts';
import type { SubAgentWork } from './tables.ts';
import { backgroundOf, GUIDE, lateReport, resultSections, rosterText } from './wording.ts';

const LATE_REPORT_TOKENS = 15_000;

const canDelegate = ({ tools }: Profile) => tools?.includes('delegate') ?? true;

export class DelegationInTheLoop implements Delegation {
  constructor(
    private readonly subAgents: SubAgents,
    private readonly agents: Agents,
  ) {}

  guideFor(profile: Profile): string {
    return canDelegate(profile) ? `${GUIDE}\n\n${this.#rosterFor(profile)}` : '';
  }

  #rosterFor({ id }: Profile): string {
    return rosterText(this.agents.discoverableBy(id));
  }

  async takeResults(context: WorkspaceContext): Promise<void> {
    const { engine, lease, session } = context;
    const due = dueAmong(await unreportedTo(engine.db, session.id));
    if (due.length === 0) return;
    const { reports, markReported } = await takeResultsOf(context, due, due, LATE_REPORT_TOKENS);
    await lease.step(async (tx) => {
      await postMail(tx, session.id, { kind: 'report', ...lateReport(reports) });
      await markReported(tx);
    });
  }

  async outstanding(reader: Reader, sessionId: string): Promise<'unread' | 'running' | undefined> {
    const members = await unreportedTo(reader, sessionId);
    return members.length === 0 ? undefined : dueAmong(members).length > 0 ? 'unread' : 'running';
  }

  async newsFor(context: WorkspaceContext, profile: Profile): Promise<Mail[]> {
    return [...this.#rosterNews(context.session, profile), ...(await this.#findings(context))];
  }

  /** The system prompt stays as it was, so that it stays cached. */
  #rosterNews({ systemPrompt = '', entries }: Session, profile: Profile): Mail[] {
    if (!canDelegate(profile)) return [];
    const told = liveEntries(entries).filter(isOfKind('notice')).findLast(isAbout('roster'))?.message.text;
    const roster = this.#rosterFor(profile);
    const text = `The agents that you can delegate to have changed.\n\n${roster}`;
    return (told ?? systemPrompt).includes(roster) ? [] : [{ kind: 'notice', topic: 'roster', text }];
  }

  async #findings({ engine: { db }, run: { spec }, session }: WorkspaceContext): Promise<Mail[]> {
    if ((spec.work as Partial<SubAgentWork>).mode !== 'swarm') return [];
    const told = session.entries.flatMap(({ message }) => (message.role === 'user' && message.topic?.split(' ')) || []);
    const swarm = await findMembers(db, { group_id: (await getMember(db, session.id)).group_id });
    const fresh = swarm.filter((member) => workOf(member) && !told.includes(member.id));
    const text = sections('# What other members of the swarm have found', ...resultSections(fresh));
    return fresh.length > 0 ? [{ kind: 'notice', topic: idsOf(fresh).join(' '), text }] : [];
  }

  /** Only people's words count, so agents that mention each other set nothing going. */
  async handOverMentions(context: WorkspaceContext): Promise<void> {
    const { engine, lease, run, session } = context;
    const { work } = run.spec;
    // In a chat, whoever is mentioned answers for itself.
    if (run.parentId || run.chatId) return;
    const said = session.entries
      .filter(isOfKind('person'))
      .filter(({ at, message }) => at >= run.createdAt && !message.from);
    if (said.length === 0) return;
    const all = this.agents.list();

    for (const { seq, message } of said) {
      const mentions = findMentions(message.text, all);
      for (const agent of new Set(mentions.flatMap(({ agent }) => (agent.id === work.agentId ? [] : agent)))) {
        const refusal = `Muster could not hand the person's message to ${JSON.stringify(agent.name)}. Tell them so.`;
        const topic = `mention ${seq} ${agent.id}`;
        const members = await findMembers(engine.db, { parent_session_id: session.id });
        if (
          session.entries.some(isAbout(topic)) ||
          members.some((member) => member.agentId === agent.id && member.seq > seq)
        )
          continue;

        const id = `${session.id}-${seq}-${agent.id}`;
        const group: Group = { id, mode: 'spawn', by: 'muster', fork: await forkOf(context, id) };
        const prompt = `${withoutPatterns(message.text, mentions, agent.id)}\n\n${backgroundOf(context)}`.trim();
        await lease
          .step((tx) =>
            this.subAgents.start(tx, context, group, [
              { key: agent.name, agentId: agent.id, prompt, after: [], checks: [], budget: {} },
            ]),
          )
          .catch((error) => {
            if (!(error instanceof ToolError || error instanceof MusterError)) throw error;
            return lease.write((tx) =>
              postMail(tx, session.id, { kind: 'notice', topic, text: `${refusal} ${error.message}` }),
            );
          });
      }
    }
  }

  async restate(reader: Reader, sessionId: string): Promise<string> {
    const lines = (await unreportedTo(reader, sessionId)).map(
      ({ id, key, mode, prompt }) => `- ${id} (${key}, ${mode}): ${JSON.stringify(shorten(prompt, 80))}`,
    );
    return lines.length > 0 ? `# Your sub-agents whose results were still to come\n\n${lines.join('\n')}` : '';
  }
}
