import { z } from 'zod';
import { BudgetChanges, SpendReport } from '../budget.ts';
import { MessageText } from '../chat.ts';
import { fields } from '../input.ts';
import { Cancellation, SubAgent } from '../sub-agent.ts';
import { pageOf, type Route } from './route.ts';

export const subAgentRoutes = {
  taskSubAgents: {
    method: 'GET',
    path: '/api/tasks/:id/sub-agents',
    summary: "List a task's sub-agents, at every depth",
    result: pageOf(SubAgent),
  },
  chatSubAgents: {
    method: 'GET',
    path: '/api/sessions/:id/sub-agents',
    summary: "List a chat's sub-agents, at every depth",
    result: pageOf(SubAgent),
  },
  cancelSubAgent: {
    method: 'POST',
    path: '/api/sub-agents/:id/cancel',
    summary: 'Stop a sub-agent and all below it',
    body: Cancellation,
    result: SubAgent,
  },
  retrySubAgent: {
    method: 'POST',
    path: '/api/sub-agents/:id/retry',
    summary: 'Let a sub-agent that has ended go on, with its conversation and its files',
    body: fields({ text: MessageText.optional(), budget: BudgetChanges.optional() }),
    result: SubAgent,
  },
  spend: {
    method: 'GET',
    path: '/api/spend',
    summary: 'What model calls have cost, by day, task, agent and model',
    query: fields({ days: z.coerce.number().int().min(1).max(3660).default(30), board: z.string().optional() }),
    result: SpendReport,
  },
} as const satisfies Record<string, Route>;
