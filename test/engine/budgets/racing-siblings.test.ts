import fc from 'fast-check';
import { expect, test } from 'vitest';
import { meter } from '../../support/billing.ts';
import { call, delegate, refuse } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const race = fc.record({
  cents: fc.integer({ min: 8, max: 60 }),
  price: fc.record({ input: fc.constantFrom(0, 1, 3), output: fc.constantFrom(5, 15, 75) }),
  max_output: fc.constantFrom(600, 4000, 20_000),
  siblings: fc.integer({ min: 2, max: 5 }),
  slots: fc.integer({ min: 2, max: 6 }),
  /** What each reply does in turn: how much of its output it uses, how long it takes, and whether it fails. */
  replies: fc.array(
    fc.record({ share: fc.constantFrom(0.3, 0.7, 1), delay: fc.nat(15), fails: fc.nat(19).map((n) => n === 19) }),
    { minLength: 12, maxLength: 12 },
  ),
});
const races = fc.sample(race, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 8) });

test.each(races.map((each, index) => [index, each]))(
  'siblings that race for one budget never overspend it: race %i',
  async (_, { cents, price, max_output, siblings, slots, replies }) => {
    const world = await createWorld();
    world.configure({ providers: { local: world.model.provider({ price, max_output }) } });
    let [count, share] = [0, 1];
    const bill = meter(price, (most) => Math.ceil(most * share));
    world.model.otherwise(async (request) => {
      const reply = replies[count++ % replies.length];
      await new Promise((resolve) => setTimeout(resolve, reply.delay));
      if (reply.fails && request.assignment) return refuse(400);
      share = reply.share;
      const begins = request.title && request.turn === 0;
      return bill.charge(
        request,
        begins ? delegate('spawn', [...'abcde'].slice(0, siblings)) : call('list_agents', {}),
      );
    });
    const muster = await world.open({ slots });
    await muster.submit({ tasks: [{ key: 'card', budget: { max_cost_usd: cents / 100 } }] });
    const { card } = await muster.settled();
    expect(card.error).toMatchObject({ code: 'budget_exhausted', limit: 'max_cost_usd' });
    expect(Math.round(card.spent.cost_usd * 1e6)).toBe(bill.micros);
    expect(bill.micros).toBeLessThanOrEqual(cents * 10_000);
    // It stopped because the money was spent, and not while it was only held.
    const dearestCall = price.input * 12_000 + price.output * 512;
    expect(bill.micros).toBeGreaterThan(cents * 10_000 - dearestCall - 100);
  },
);
