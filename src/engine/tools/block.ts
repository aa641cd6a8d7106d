import { z } from 'zod';
import { verbatim } from '../../contract/text.ts';
import type { Runs } from '../runs/runs.ts';
import { defineTool } from './tool.ts';

export const block = (runs: Runs) =>
  defineTool({
    name: 'block',
    effect: 'database',
    isProse: true,
    description:
      'Stop and wait for a person, when you cannot go on without one: a missing credential or permission, requirements that ' +
      'contradict each other, a check that cannot pass for reasons beyond this task. Your files and this conversation are kept. ' +
      'Do not use it for a question that a person can simply answer, nor for a choice that you can reasonably make yourself.',
    input: z.object({
      reason: z
        .string()
        .trim()
        .min(1)
        .describe('What stops you, what you tried, and exactly what the person should do or decide.'),
    }),
    detail: ({ reason }) => reason,
    async run({ reason }, { run }, tx) {
      await runs.hold(tx, run, { reason: 'human', message: verbatim(reason), byAgent: true });
      // The model reads this only after the wait.
      return {
        text: 'The task was blocked, and a person has since resumed it. Look again at what stopped you, and go on if you can.',
      };
    },
  });
