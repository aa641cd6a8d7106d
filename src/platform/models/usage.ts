import type { JSONObject } from '@ai-sdk/provider';
import { listPrice, type Model } from './catalog.ts';
import { makerOf } from './presets.ts';

export interface Usage {
  /** All input tokens, cached ones included. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** The provider sent no count, so these are Muster's estimates. */
  estimated: boolean;
  /** What the provider says that it charged, which no price list knows better. */
  billedMicros?: number;
}

export const noUsage: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, estimated: false };

/** Leans high: code runs near three characters a token, and Chinese at one token a character or more. */
export function estimateTokens(text: string): number {
  const extraBytes = Buffer.byteLength(text) - text.length;
  return Math.ceil(text.length / 3 + extraBytes / 2);
}

/** OpenRouter's. With a key of one's own behind it, its cost is only its fee. Other servers' "cost" is in no known unit. */
export function billedMicros({ provider }: Model, raw: JSONObject = {}): number | undefined {
  if (makerOf(provider) !== 'openrouter') return undefined;
  const amounts = [raw.cost, raw.is_byok ? Object(raw.cost_details).upstream_inference_cost : 0];
  if (!amounts.every((dollars) => Number.isFinite(dollars) && dollars >= 0)) return undefined;
  return Math.round((amounts[0] + amounts[1]) * 1e6);
}

/** In whole micro-dollars, or null when the price is unknown. */
export function costOf(model: Model, usage: Usage): number | null {
  if (usage.billedMicros !== undefined) return usage.billedMicros;
  const { input, output } = usage;
  if (input + output === 0) return 0;
  const cacheRead = Math.min(usage.cacheRead, input);
  const cacheWrite = Math.min(usage.cacheWrite, input - cacheRead);
  const { price } = model;
  if (price) {
    // Dollars for a million tokens are micro-dollars for one.
    return Math.round(
      (input - cacheRead - cacheWrite) * price.input +
        cacheRead * (price.cache_read ?? price.input) +
        cacheWrite * (price.cache_write ?? price.input) +
        output * price.output,
    );
  }
  const listed = listPrice(model, {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
  });
  return listed ? Math.round(listed.total_price * 1e6) : null;
}

export const hasPrice = (model: Model) => costOf(model, { ...noUsage, input: 1 }) !== null;
