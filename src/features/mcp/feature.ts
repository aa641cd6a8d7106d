import { PROJECT_MCP_FILES } from '../../contract/mcp.ts';
import { defineFeature } from '../../engine/feature.ts';
import type { WorkspaceContext } from '../../engine/workspaces/context.ts';
import { boardsFeature } from '../boards/feature.ts';
import { settingsFeature } from '../settings/feature.ts';
import { McpServers } from './mcp-servers.ts';
import { McpTools } from './tools.ts';

export const mcpFeature = defineFeature({
  open(engine) {
    const { boards } = engine.features.use(boardsFeature);
    const { settings } = engine.features.use(settingsFeature);
    const mcpServers = new McpServers(engine, boards);
    const boardOf = async ({ board }: { board?: string }) => (board ? boards.get(engine.db, board) : undefined);
    async function applied(change: () => void) {
      change();
      await settings.apply();
      return {};
    }

    function toolsOf(context: WorkspaceContext): McpTools {
      const tools =
        [...context.companions].find((each) => each instanceof McpTools) ?? new McpTools(engine, mcpServers, context);
      context.companions.add(tools);
      return tools;
    }

    return {
      mcpServers,
      provides: { outsideTools: (context, profile) => toolsOf(context).tools(profile) },
      projectPaths: PROJECT_MCP_FILES,
      services: [{ stop: () => mcpServers.close() }],
      routes: {
        listMcpServers: async ({ query }) => ({ ...mcpServers.list(await boardOf(query)), next_cursor: null }),
        addMcpServer: ({ body }) => applied(() => mcpServers.add(body.name, body.definition)),
        saveMcpServer: ({ name, body }) => applied(() => mcpServers.save(name, body)),
        removeMcpServer: ({ name }) => applied(() => mcpServers.remove(name)),
        async testMcpServer({ name, query }) {
          const { problem, tools } = await mcpServers.test(name, await boardOf(query));
          return { problem, tools: tools.map(({ name }) => name) };
        },
        acceptMcpServer: ({ id, name, body }) => mcpServers.accept(id, name, body).then(() => ({})),
      },
    };
  },
});
