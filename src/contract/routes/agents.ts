import { z } from 'zod';
import {
  Agent,
  AgentChanges,
  ContextLayer,
  MentionPatterns,
  NewAgent,
  WorkspaceFile,
  WorkspaceFileContent,
} from '../agent.ts';
import { fields, text } from '../input.ts';
import { Sentence } from '../text.ts';
import { Nothing, pageOf, type Route, SentFile } from './route.ts';

export const agentRoutes = {
  listAgents: { method: 'GET', path: '/api/agents', summary: 'List the agents', result: pageOf(Agent) },
  createAgent: {
    method: 'POST',
    path: '/api/agents',
    summary: 'Make an agent, with its workspace',
    body: NewAgent,
    result: Agent,
    status: 201,
  },
  importAgent: {
    method: 'POST',
    path: '/api/agent-imports',
    summary: 'Make an agent from a Claude Code agent file',
    body: SentFile,
    result: z.object({
      agent: Agent,
      notes: z.array(Sentence).describe('What could not be carried over as it was.'),
    }),
    status: 201,
  },
  getAgent: { method: 'GET', path: '/api/agents/:id', summary: 'Get an agent', result: Agent },
  changeAgent: {
    method: 'PATCH',
    path: '/api/agents/:id',
    summary: 'Change the given fields of an agent. Null restores a default',
    body: AgentChanges,
    result: Agent,
  },
  deleteAgent: {
    method: 'DELETE',
    path: '/api/agents/:id',
    summary: 'Delete an agent, its workspace and its chats',
    result: z.object({}),
  },
  setDefaultAgent: {
    method: 'POST',
    path: '/api/agents/:id/default',
    summary: 'Make it the default agent',
    body: Nothing,
    result: Agent,
  },
  agentUsage: {
    method: 'GET',
    path: '/api/agents/:id/usage',
    summary: "How many chats and tasks are an agent's",
    result: z.object({ sessions: z.int(), session_bytes: z.int(), unfinished_tasks: z.int(), is_running: z.boolean() }),
  },
  agentContext: {
    method: 'GET',
    path: '/api/agents/:id/context',
    summary: 'The layers of the system prompt that a new session would get',
    query: fields({ board: z.string().optional().describe('For a task on this board. Default: for a chat.') }),
    result: pageOf(ContextLayer),
  },

  listWorkspace: {
    method: 'GET',
    path: '/api/agents/:id/workspace',
    summary: "List an agent's instruction files",
    result: pageOf(WorkspaceFile),
  },
  readWorkspaceFile: {
    method: 'GET',
    path: '/api/agents/:id/workspace/:name',
    summary: 'Read an instruction file',
    result: WorkspaceFileContent,
  },
  createWorkspaceFile: {
    method: 'POST',
    path: '/api/agents/:id/workspace/:name',
    summary: 'Make a missing instruction file, with its starter text',
    body: Nothing,
    result: WorkspaceFileContent,
    status: 201,
  },
  writeWorkspaceFile: {
    method: 'PUT',
    path: '/api/agents/:id/workspace/:name',
    summary: 'Replace an instruction file',
    body: fields({ content: text(z.string().max(1_000_000)), version: z.int() }),
    result: WorkspaceFileContent,
  },

  previewRouting: {
    method: 'POST',
    path: '/api/routing-preview',
    summary: 'Which agent would get a message',
    body: fields({
      text: text(z.string().max(200_000)),
      mention_patterns: z
        .record(z.string(), MentionPatterns)
        .optional()
        .describe('By agent, instead of the saved ones.'),
    }),
    result: z.object({ agent_id: z.string(), pattern: z.string().nullable() }),
  },
} as const satisfies Record<string, Route>;
