// What a turn has used. One turn is often a whole task, so it is counted call by call where a program tells of them.

import { z } from 'zod';
import type { Model } from '../../../platform/models/catalog.ts';
import { costOf, noUsage, type Usage } from '../../../platform/models/usage.ts';

const count = z.number().min(0).max(1e12).transform(Math.round).catch(0);

const AnthropicUsage = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count,
  cache_creation_input_tokens: count,
});
const Message = z.object({ id: z.string(), model: z.string(), usage: AnthropicUsage });

/** The part of Claude Code's own messages that is read here. */
export const ClaudeMessage = z
  .object({
    message: Message.optional(),
    event: z.object({ message: Message.optional(), usage: AnthropicUsage.optional() }).optional(),
    api_message_id: z.string().optional(),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }).optional(),
  })
  .catch({});
export type ClaudeMessage = z.output<typeof ClaudeMessage>;

const TokenCount = z.object({
  totalTokens: count,
  inputTokens: count,
  outputTokens: count,
  cachedReadTokens: count,
  cachedInputTokens: count,
  cachedWriteTokens: count,
});
const Ending = z.object({
  usage: TokenCount.optional().catch(undefined),
  // Only these include its own sub-agents, and the calls that it makes on the side.
  _meta: z
    .object({ quota: z.object({ model_usage: z.array(z.object({ token_count: TokenCount })) }) })
    .optional()
    .catch(undefined),
});

const totalOf = ({ input, output }: Usage) => input + output;

const sumOf = (usages: Usage[]) =>
  usages.reduce(
    (sum, each) => ({
      input: sum.input + each.input,
      output: sum.output + each.output,
      cacheRead: sum.cacheRead + each.cacheRead,
      cacheWrite: sum.cacheWrite + each.cacheWrite,
      estimated: sum.estimated || each.estimated,
    }),
    noUsage,
  );

/** Programs differ in whether cached tokens are among the input and thoughts among the output. The total settles that. */
function usageOf(tokens: z.output<typeof TokenCount>): Usage {
  const [cacheRead, cacheWrite] = [tokens.cachedReadTokens || tokens.cachedInputTokens, tokens.cachedWriteTokens];
  const allInput = tokens.inputTokens + cacheRead + cacheWrite;
  const total = Math.max(tokens.totalTokens || allInput + tokens.outputTokens, tokens.outputTokens);
  const input = Math.min(allInput, total - tokens.outputTokens);
  return { input, output: total - input, cacheRead, cacheWrite, estimated: false };
}

const atAnthropic = (id: string) =>
  ({ id, provider: { type: 'anthropic', baseUrl: '' }, price: undefined }) as Pick<Model, 'id'> as Model;

export class Meter {
  readonly #calls = new Map<string, { model?: string; usage: Usage }>();
  #streaming = '';
  #lastContext = 0;
  #final?: Usage;

  get usage(): Usage {
    return this.#final ?? sumOf([...this.#calls.values()].map(({ usage }) => usage));
  }

  /** At list prices, for the calls whose model has one. */
  get listedMicros(): number {
    return [...this.#calls.values()].reduce(
      (sum, { model, usage }) => sum + ((model && costOf(atAnthropic(model), usage)) || 0),
      0,
    );
  }

  /** Each of these returns whether there is more to count. One call is told of several times, with counts that only grow. */
  hearClaude({ message, event, api_message_id }: ClaudeMessage): boolean {
    if (event?.message) this.#streaming = event.message.id;
    const whole = message ?? event?.message;
    const [id, tokens] = [whole?.id ?? api_message_id ?? this.#streaming, whole?.usage ?? event?.usage];
    if (!tokens) return false;
    const { model = whole?.model, usage: before = noUsage } = this.#calls.get(id) ?? {};
    const { cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite } = tokens;
    const usage = {
      input: Math.max(before.input, tokens.input_tokens + cacheRead + cacheWrite),
      output: Math.max(before.output, tokens.output_tokens),
      cacheRead: Math.max(before.cacheRead, cacheRead),
      cacheWrite: Math.max(before.cacheWrite, cacheWrite),
      estimated: false,
    };
    this.#calls.set(id, { model, usage });
    return totalOf(usage) > totalOf(before);
  }

  /** Until the turn ends, it is not known how much of this was output. */
  hearContext(tokens: number): boolean {
    const input = count.parse(tokens);
    if (input === this.#lastContext) return false;
    this.#lastContext = input;
    this.#calls.set(String(this.#calls.size), { usage: { ...noUsage, input, estimated: true } });
    return true;
  }

  hearEnd(response: unknown): void {
    const { usage, _meta } = Ending.parse(Object(response));
    const byModel = sumOf((_meta?.quota.model_usage ?? []).map(({ token_count }) => usageOf(token_count)));
    const counted = this.usage;
    const [most = noUsage] = [usage ? usageOf(usage) : noUsage, byModel, counted.estimated ? noUsage : counted].sort(
      (a, b) => totalOf(b) - totalOf(a),
    );
    if (totalOf(most) > 0) this.#final = most;
  }
}
