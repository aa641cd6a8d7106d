import { once } from 'node:events';
import { createServer } from 'node:http';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { awkwardSchemas } from '../../support/awkward.ts';
import { writeFiles } from '../../support/files.ts';
import { call } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

test('tools with awkward schemas and names are offered in a form that providers take, and are called in their own', async () => {
  const { choice, oddities, lists } = awkwardSchemas;
  const tools = Object.entries({ get: choice, Get: oddities, lists }).map(([name, inputSchema]) => ({
    name,
    inputSchema,
  }));
  const http = createServer(async (request, response) => {
    const server = new Server({ name: 'odd', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
      content: [{ type: 'text', text: `${params.name} ${JSON.stringify(params.arguments)}` }],
    }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  const world = await createWorld();
  const odd = { type: 'http', url: `http://127.0.0.1:${http.address().port}/mcp` };
  writeFiles(world.home, { '.mcp.json': JSON.stringify({ mcpServers: { odd } }) });

  const offered = ({ body }) => body.tools.map((tool) => tool.function).filter(({ name }) => name.startsWith('mcp__'));
  world.model.on('card', [
    (request) => {
      const [first, second] = offered(request);
      return [call(first.name, { id: 1, kind: 'id' }), call(second.name, { [second.parameters.required[0]]: 'a' })];
    },
  ]);
  await world.run({ tasks: [{ key: 'card' }] });
  const [first, , third] = offered(world.model.requests[0]);
  expect(Object.keys(first.parameters)).toEqual(['type', 'properties', 'required']);
  expect(first.description).toContain('one of these sets');
  expect(third.parameters.properties.bare).toHaveProperty('items');
  expect(world.model.requests[1].results).toEqual(['get {"id":1,"kind":"id"}', 'Get {"$filter":"a"}']);
});
