import { z } from 'zod';
import { defineTool } from './tool.ts';

const MOST_OPTIONS = 10;

/** Models that know other tools of this kind send each option as an object. */
const Option = z.preprocess(
  (value) => (value as { label?: unknown } | null)?.label ?? value,
  z.coerce.string().trim().min(1).max(500),
);

export const interactiveFeedback = defineTool({
  name: 'interactive_feedback',
  effect: 'question',
  isProse: true,
  group: 'person',
  description:
    'Ask the person a question and wait for the answer, which may take hours. Use it for a decision that is theirs to make and ' +
    'costly to get wrong, not for what you can find out or reasonably choose. Background processes end while you wait.',
  input: z.object({
    question: z
      .string()
      .trim()
      .min(1)
      .describe('It is read without this conversation, so include what is needed to answer it.'),
    options: z
      .array(Option)
      .max(MOST_OPTIONS)
      .optional()
      .describe('Short answers to choose from. The person may also write their own.'),
  }),
  detail: ({ question }) => question,
  options: ({ options = [] }) => [...new Set(options)],
});
