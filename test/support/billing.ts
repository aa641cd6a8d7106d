import { ending } from './model.ts';

/** Only output costs anything, so a reply of the full length is ten cents. */
export const dime = { max_output: 1000, price: { input: 0, output: 100 } };

/** A provider's own meter. It honours the output limit, and counts the input more densely than any real one. */
export function meter(price = dime.price, outputOf = (most: number) => most) {
  const bill = {
    micros: 0,
    tokens: 0,
    charge({ body }, reply) {
      const [system, ...rest] = body.messages;
      const prompt_tokens = Math.ceil(
        JSON.stringify([system, body.tools]).length / 4 + JSON.stringify(rest).length / 2,
      );
      const completion_tokens = outputOf(body.max_tokens);
      bill.micros += prompt_tokens * price.input + completion_tokens * price.output;
      bill.tokens += prompt_tokens + completion_tokens;
      return [reply, ending({ usage: { prompt_tokens, completion_tokens } })].flat();
    },
  };
  return bill;
}
