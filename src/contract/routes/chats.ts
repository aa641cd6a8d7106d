import { z } from 'zod';
import { Approval, Decision } from '../approval.ts';
import { Card } from '../card.ts';
import { ChannelMessage, Chat, MessageText } from '../chat.ts';
import { fields } from '../input.ts';
import { Nothing, pageOf, paging, type Route } from './route.ts';

export const chatRoutes = {
  routeMessage: {
    method: 'POST',
    path: '/api/messages',
    summary: 'Pass on a message from a channel. The reply follows as a REPLIED event',
    body: ChannelMessage,
    result: z.object({ agent_id: z.string(), session_id: z.string() }),
  },
  listChats: {
    method: 'GET',
    path: '/api/sessions',
    summary: 'List the chats, the latest first',
    query: fields({ ...paging, agent: z.string().optional() }),
    result: pageOf(Chat),
  },
  createChat: {
    method: 'POST',
    path: '/api/sessions',
    summary: 'Begin a chat. With no agent given, a mention picks one, and else it is the default',
    body: fields({ text: MessageText, agent: z.string().optional() }),
    result: Chat,
    status: 201,
  },
  getChat: { method: 'GET', path: '/api/sessions/:id', summary: 'Get a chat', result: Chat },
  deleteChat: {
    method: 'DELETE',
    path: '/api/sessions/:id',
    summary: 'Stop a chat and delete it',
    result: z.object({}),
  },
  sendToChat: {
    method: 'POST',
    path: '/api/sessions/:id/messages',
    summary: 'Say something in a chat',
    body: fields({ text: MessageText }),
    result: Chat,
  },
  stopChat: {
    method: 'POST',
    path: '/api/sessions/:id/stop',
    summary: 'Stop the reply at once',
    body: Nothing,
    result: Chat,
  },
  retryChat: {
    method: 'POST',
    path: '/api/sessions/:id/retry',
    summary: 'Go on after a failure or a stop, or ask for another answer',
    body: Nothing,
    result: Chat,
  },
} as const satisfies Record<string, Route>;

export const approvalRoutes = {
  listApprovals: {
    method: 'GET',
    path: '/api/approvals',
    summary: 'List the tool calls and questions that wait for a person',
    result: pageOf(Approval),
  },
  getApproval: { method: 'GET', path: '/api/approvals/:id', summary: 'Get an approval', result: Approval },
  decide: {
    method: 'POST',
    path: '/api/approvals/:id',
    summary: 'Accept or reject. The note enters the conversation, and the run goes on',
    body: Decision,
    result: Approval,
  },
  dismissMessage: {
    method: 'POST',
    path: '/api/approvals/:id/dismiss',
    summary: "Dismiss an agent's message",
    body: Nothing,
    result: Approval,
  },
  needsYou: {
    method: 'GET',
    path: '/api/needs-you',
    summary: 'All that waits for a person, on every board and in every chat',
    result: z.object({
      count: z.int(),
      approvals: z.array(Approval).describe('With the messages.'),
      tasks: z.array(Card.extend({ board_id: z.string() })).describe('The first 200 that have failed or are blocked.'),
      chats: z.array(Chat),
    }),
  },
} as const satisfies Record<string, Route>;
