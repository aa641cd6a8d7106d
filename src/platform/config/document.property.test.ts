import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MusterError } from '../../contract/errors.ts';
import { Plan } from '../../contract/plan.ts';
import { parseText } from './document.ts';

const PLAN =
  'name: x\ntasks:\n  - key: a\n    checks: &c [npm test, { semantic: "真" }]\n  - key: b\n    after: [a]\n    checks: *c\n    run: |\n      true\n';
const slip = fc.tuple(
  fc.nat(PLAN.length),
  fc.nat(6),
  fc.oneof(
    fc.constantFrom(...'[]{}:,&*!|>#"\'-?\t\n\0', '<<: ', '__proto__: ', '1e999'),
    fc.string({ unit: 'binary', maxLength: 2 }),
  ),
);

test('a plan with any slips is read, or refused with its file', () => {
  const holds = (slips) => {
    const text = slips.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), PLAN);
    let outcome: unknown;
    try {
      outcome = parseText('plan.yaml', text, Plan).tasks.length > 0;
    } catch (error) {
      outcome = (error instanceof MusterError && error.message.startsWith('plan.yaml:')) || error;
    }
    expect(outcome).toBe(true);
  };
  fc.assert(fc.property(fc.array(slip, { maxLength: 4 }), holds), { seed: 7, numRuns: 1500 });
});
