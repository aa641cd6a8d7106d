import { z } from 'zod';
import { verbatim } from '../../contract/text.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { Runs } from '../runs/runs.ts';
import { defineTool } from './tool.ts';

export const sendMessage = (runs: Runs, approvals: Approvals) =>
  defineTool({
    name: 'send_message',
    effect: 'database',
    isProse: true,
    group: 'person',
    description:
      'Notify the person now, without waiting for an answer: something urgent that you found, or news in the middle of long work. ' +
      'It interrupts them, so use it rarely, and not for your final answer.',
    input: z.object({ text: z.string().trim().min(1).max(20_000) }),
    detail: ({ text }) => text,
    async run({ text }, { run, agent, call }, tx) {
      const ask = {
        agent_id: agent.id,
        title: run.spec.title,
        tool: 'send_message',
        input: {},
        text,
        diff: null,
        options: [],
      };
      const { id } = await approvals.put(tx, run, call, { kind: 'message', ...ask, text: verbatim(ask.text) });
      await runs.record(tx, run, 'MESSAGE_SENT', { approval_id: id, agent_id: agent.id, name: agent.name, text });
      return { text: 'Sent. No answer is awaited.' };
    },
  });
