// A tool declares a simple schema, which every provider takes, and holds what it gets against the strict one afterwards.

import { z } from 'zod';
import { check, describeProblem } from '../../contract/input.ts';
import { ToolError } from '../sessions/tool-error.ts';

/** One flat object, because some providers take no union in a tool's schema. */
export const LooseCheck = z.preprocess(
  (value) => (typeof value === 'string' ? { shell: value } : value),
  z.object({
    shell: z.string().optional().describe('A command that must exit with 0.'),
    semantic: z.string().optional().describe('Or a statement that an independent verifier must find true.'),
    timeout_seconds: z.number().optional(),
  }),
);

/** Models send null for "not given", at any depth. */
export const withoutNulls = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => JSON.parse(JSON.stringify(value ?? null, (_, each) => each ?? undefined) ?? 'null'), schema);

export function parsed<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  lead = 'Nothing was started.',
): z.output<Schema> {
  const checked = check(schema, value);
  if (checked.problems) throw new ToolError(`${lead} ${checked.problems.map(describeProblem).join(' ')}`);
  return checked.value;
}
