import { z } from 'zod';
import { ErrorInfo } from './errors.ts';
import { fields, named, text } from './input.ts';
import { Check, Verification } from './receipt.ts';
import { Activity, Spent, Time, Waiting } from './task.ts';

export const MessageText = text(z.string().trim().min(1).max(200_000));
const Name = text(z.string().min(1).max(1000));

export const ChannelMessage = fields({
  channel: Name,
  account: Name,
  peer: Name,
  group: Name.nullish(),
  text: MessageText,
});
export type ChannelMessage = z.output<typeof ChannelMessage>;

export const Origin = z.object({
  channel: z.string(),
  account: z.string(),
  peer: z.string(),
  group: z.string().nullable(),
});
export type Origin = z.infer<typeof Origin>;

export const Goal = z.object({
  checks: z.array(Check),
  met: z.boolean(),
  verification: Verification.nullable().describe('The latest.'),
});
export type Goal = z.infer<typeof Goal>;

export const Chat = named('Chat', {
  id: z.string().describe("The session's id."),
  agent_id: z.string(),
  title: z.string(),
  origin: Origin.nullable().describe('Where its latest message came from. Null for one begun in the web app.'),
  state: z.enum(['idle', 'queued', 'running', 'waiting', 'failed', 'stopped']),
  activity: Activity.nullable(),
  waiting: Waiting.nullable(),
  error: ErrorInfo.nullable(),
  goal: Goal.nullable(),
  live_sub_agents: z.int().describe('They go on while it is idle, and their results wake it.'),
  spent: Spent,
  created_at: Time,
  last_active_at: Time,
});
export type Chat = z.infer<typeof Chat>;
