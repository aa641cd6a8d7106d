// An MCP server that pages its list of tools, and can hang or die. Run as a program, it serves standard input and output.

import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

export function fixtureServer() {
  const names = ['echo', 'hang', 'die', 'Odd.Name/中'];
  const server = new Server({ name: 'fixture', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const at = Number(params?.cursor ?? 0);
    const inputSchema = { type: 'object', properties: { word: { type: 'string' } } };
    return { tools: [{ name: names[at], inputSchema }], nextCursor: names[at + 1] && String(at + 1) };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params: { name, arguments: input } }) => {
    if (name === 'die') process.exit(7);
    const text = [name, input.word, process.env.GREETING, process.env.SECRET].filter(Boolean).join(' ');
    return name === 'hang' ? new Promise(() => {}) : { content: [{ type: 'text', text }] };
  });
  return server;
}

if (process.argv[1]?.endsWith('mcp-server.js')) await fixtureServer().connect(new StdioServerTransport());
