import { type Handlers, onlyPage } from '../../contract/handlers.ts';
import type { SubAgent } from '../../contract/sub-agent.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { defineFeature } from '../../engine/feature.ts';
import type { Tx } from '../../platform/db/database.ts';
import { agentsFeature } from '../agents/feature.ts';
import { getChat } from '../chat/members.ts';

import { getTask } from '../tasks/tasks.ts';
import { DelegationInTheLoop } from './in-the-loop.ts';
import { subAgentKind } from './kind.ts';
import { findMembers, getMember, type Member, viewMembers } from './members.ts';
import { SubAgents } from './sub-agents.ts';
import { delegationMigrations } from './tables.ts';
import { delegationTools } from './tools.ts';

export const delegationFeature = defineFeature({
  migrations: delegationMigrations,
  open(engine) {
    const { agents } = engine.features.use(agentsFeature);
    const subAgents = new SubAgents(engine);
    const inTheLoop = new DelegationInTheLoop(subAgents, agents);
    return {
      runKinds: { sub_agent: subAgentKind(subAgents) },
      tools: delegationTools(engine, subAgents, agents),
      provides: { delegation: () => inTheLoop },
      routes: routesOf(engine, subAgents),
      forgetSession: async (tx, id) => void (await tx.rows('sub_agents', { id }).delete()),
    };
  },
});

function routesOf({ db, runs }: Engine, subAgents: SubAgents): Handlers {
  const list = async (where: Parameters<typeof findMembers>[1]) => viewMembers(runs, db, await findMembers(db, where));

  async function change(id: string, work: (tx: Tx, member: Member) => Promise<void>) {
    await db.transact(async (tx) => work(tx, await getMember(tx, id)));
    return (await list({ id }))[0] as Unrendered<SubAgent>;
  }

  return {
    taskSubAgents: async ({ id }) => onlyPage(await list({ task_id: (await getTask(db, id)).id })),
    chatSubAgents: async ({ id }) => onlyPage(await list({ chat_id: (await getChat(db, id)).id })),
    cancelSubAgent: ({ id, body }) => change(id, (tx, member) => subAgents.cancel(tx, member, body.strategy, 'person')),
    retrySubAgent: ({ id, body: { text, budget } }) =>
      change(id, (tx, member) => subAgents.resume(tx, member, text ? { kind: 'person', text } : undefined, budget)),
  };
}
