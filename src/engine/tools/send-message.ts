import { z } from 'zod';
import { defineTool } from './tool.ts';

export const sendMessage = defineTool({
  name: 'send_message',
  effect: 'database',
  isProse: true,
  offeredTo: ['agent', 'chat'],
  description:
    'Notify the person now, without waiting for an answer: something urgent that you found, or news in the middle of long work. ' +
    'It interrupts them, so use it rarely, and not for your final answer.',
  input: z.object({ text: z.string().trim().min(1).max(20_000) }),
  detail: ({ text }) => text,
  async run({ text }, { context: { engine, run, lease }, settings: { profile }, call }, tx) {
    const ask = {
      agent_id: profile.id,
      title: run.spec.title,
      tool: 'send_message',
      input: {},
      text,
      diff: null,
      options: [],
    };
    const { id } = await engine.approvals.put(tx, run, call, { kind: 'message', ...ask });
    await lease.record(tx, 'MESSAGE_SENT', { approval_id: id, agent_id: profile.id, name: profile.name, text });
    return { text: 'Sent. No answer is awaited.' };
  },
});
