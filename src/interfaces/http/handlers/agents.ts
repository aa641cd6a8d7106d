import type { App } from '../../../app.ts';
import type { Agent } from '../../../contract/agent.ts';
import type { agentRoutes } from '../../../contract/routes/agents.ts';
import { agentLayers, projectLayers } from '../../../engine/agent/layers.ts';
import { importAgent } from '../../../features/agents/import.ts';
import { route } from '../../../features/agents/mentions.ts';
import { createFile, listFiles, readFile, writeFile } from '../../../features/agents/workspace-files.ts';
import { type Handlers, onlyPage } from './handler.ts';

export function agentHandlers({
  engine,
  agents,
  agentRemoval,
  boards,
  settings,
  mcpServers,
}: App): Handlers<typeof agentRoutes> {
  const applied = <Result>(result: Result) => settings.apply().then(() => result);
  const view = (agent: Agent) => mcpServers.withRequirements(agent);
  const folderOf = (id: string) => agents.get(id).workspace;
  return {
    listAgents: async () => onlyPage(await Promise.all(agents.list().map(view))),
    createAgent: async ({ body }) => applied(agents.create(body)).then(view),
    importAgent: async ({ body }) => applied(importAgent(body, agents, engine.models)),
    getAgent: async ({ id }) => view(agents.get(id)),
    changeAgent: async ({ id, body }) => applied(agents.change(id, body)).then(view),
    deleteAgent: ({ id }) => agentRemoval.remove(id).then(() => applied({})),
    setDefaultAgent: async ({ id }) => applied(agents.setDefault(id)),
    agentUsage: ({ id }) => agentRemoval.usage(id),
    async agentContext({ id, query: { board } }) {
      const { folder, settings } = board ? await boards.get(board) : {};
      const layers = await agentLayers(engine, folder ? 'task' : 'chat', agents.get(id).id, folder);
      const rules = folder ? await projectLayers(engine, folder, settings?.subfolder ?? undefined) : [];
      return onlyPage([...layers, ...rules]);
    },

    listWorkspace: async ({ id }) => onlyPage(await listFiles(folderOf(id))),
    readWorkspaceFile: async ({ id, name }) => readFile(folderOf(id), name),
    createWorkspaceFile: async ({ id, name }) => createFile(folderOf(id), name),
    writeWorkspaceFile: async ({ id, name, body }) => writeFile(folderOf(id), name, body.content, body.version),

    async previewRouting({ body: { text, mention_patterns: unsaved = {} } }) {
      const patterns = new Map(Object.entries(unsaved));
      const all = agents.list().map(({ identity, ...agent }) => ({
        ...agent,
        identity: { ...identity, mention_patterns: patterns.get(agent.id) ?? identity.mention_patterns },
      }));
      const { agent, pattern } = route(text, all);
      return { agent_id: agent.id, pattern };
    },
  };
}
