// What is worth telling a person who is not looking, and how they can be reached.

import { z } from 'zod';
import type { MusterEvent } from './events.ts';
import { choice, listOf, text, VariableName } from './input.ts';

export const noticeKinds = ['needs_person', 'failed', 'completed'] as const;
export type NoticeKind = (typeof noticeKinds)[number];

/** What a person did themselves is no news to them. */
export function noticeOf({ kind, data }: MusterEvent): { kind: NoticeKind; text: string } | undefined {
  if (kind === 'MESSAGE_SENT' || (kind === 'APPROVAL_REQUESTED' && data.kind !== 'checkpoint'))
    return { kind: 'needs_person', text: data.text };
  if (kind === 'BLOCKED' && data.by === 'agent') return { kind: 'needs_person', text: data.reason };
  if (kind === 'APPROVAL_OUTDATED')
    return { kind: 'needs_person', text: 'Its work has changed since you approved it. Look again, and land it.' };
  if (kind !== 'STATUS_CHANGED' || data.cause === 'behind_red_target') return undefined;
  if (data.to === 'failed' || (data.to === 'completed' && !data.again)) return { kind: data.to, text: '' };
  const isStuck = data.to === 'blocked' && !data.until && ['budget', 'conflict', 'setup'].includes(data.reason ?? '');
  return isStuck ? { kind: 'needs_person', text: data.message ?? '' } : undefined;
}

const Address = z.url({ protocol: /^https?$/, error: 'Give a full URL, such as https://example.com/hook.' });
const events = listOf(choice(noticeKinds)).default([...noticeKinds]);

export const webhookFields = { url: Address, secret_env: VariableName.optional(), events };

export const telegramFields = {
  token_env: VariableName.optional(),
  allowed_senders: listOf(
    text(
      z
        .string()
        .trim()
        .regex(
          /^\d{1,20}$/,
          "Give a user's numeric id, since a username can pass to someone else. Write to the bot, and Settings shows yours.",
        ),
    ),
  ).default([]),
  api_root: Address.default('https://api.telegram.org'),
  events,
};

const state = {
  is_on: z.boolean(),
  events: z.array(z.enum(noticeKinds)),
  has_secret: z.boolean(),
  problem: z.string().nullable(),
};

export const Notifications = z.object({
  webhook: z.object({ ...state, url: z.string() }),
  telegram: z.object({
    ...state,
    allowed_senders: z.array(z.string()),
    bot: z.string().nullable().describe('Its username, once it is connected.'),
    strangers: z
      .array(z.object({ id: z.string(), name: z.string() }))
      .describe('The latest who wrote to it in private, and were not heard.'),
  }),
});
export type Notifications = z.infer<typeof Notifications>;
