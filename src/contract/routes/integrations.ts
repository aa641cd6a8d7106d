import { z } from 'zod';
import { changesTo, fields } from '../input.ts';
import { McpDefinition, McpServer } from '../mcp.ts';
import { NoticeLanguage, Notifications, telegramFields, webhookFields } from '../notices.ts';
import { FoundProgram } from '../outside.ts';
import { ApiKey } from '../settings.ts';
import { BrokenFile } from '../skill.ts';
import { Sentence } from '../text.ts';
import { Nothing, pageOf, type Route } from './route.ts';

const onBoard = fields({ board: z.string().optional().describe("With the servers of this board's repository.") });
const trial = z.object({ problem: Sentence.nullable() });

export const integrationRoutes = {
  listOutsidePrograms: {
    method: 'GET',
    path: '/api/outside-programs',
    summary: 'Which of the known coding agents are installed',
    result: pageOf(FoundProgram),
  },
  listMcpServers: {
    method: 'GET',
    path: '/api/mcp-servers',
    summary: 'List the MCP servers',
    query: onBoard,
    result: pageOf(McpServer).extend({ broken: z.array(BrokenFile) }),
  },
  saveMcpServer: {
    method: 'PUT',
    path: '/api/mcp-servers/:name',
    summary: "Add or replace a server in the home's .mcp.json",
    body: McpDefinition,
    result: z.object({}),
  },
  removeMcpServer: {
    method: 'DELETE',
    path: '/api/mcp-servers/:name',
    summary: "Remove a server from the home's .mcp.json",
    result: z.object({}),
  },
  testMcpServer: {
    method: 'POST',
    path: '/api/mcp-servers/:name/test',
    summary: 'Connect to a server, and list its tools',
    query: onBoard,
    body: Nothing,
    result: trial.extend({ tools: z.array(z.string()) }),
  },
  acceptMcpServer: {
    method: 'POST',
    path: '/api/boards/:id/mcp-servers/:name',
    summary: "Accept a server of the board's repository as it is now, or take that back",
    body: fields({ accepted: z.boolean(), version: z.int() }),
    result: z.object({}),
  },
  getNotifications: {
    method: 'GET',
    path: '/api/notifications',
    summary: 'How the webhook and Telegram stand',
    result: Notifications,
  },
  changeNotifications: {
    method: 'PATCH',
    path: '/api/notifications',
    summary: 'Set up the webhook or Telegram. Null turns one off',
    body: fields({
      language: NoticeLanguage.optional(),
      webhook: fields(changesTo({ ...webhookFields, secret: ApiKey })).nullish(),
      telegram: fields(changesTo({ ...telegramFields, token: ApiKey })).nullish(),
    }),
    result: Notifications,
  },
  testWebhook: {
    method: 'POST',
    path: '/api/notifications/webhook/test',
    summary: 'Send the webhook one test message',
    body: Nothing,
    result: trial,
  },
} as const satisfies Record<string, Route>;
