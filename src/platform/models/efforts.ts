// How hard a model can be told to think, and how each provider wants to be told.
import type { SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { Model } from './catalog.ts';
import { makerOf } from './presets.ts';
import type { Provider } from './provider.ts';

const USUAL = ['low', 'medium', 'high'];

/** These models take a number of tokens, and no word. */
const BUDGETED = /claude-(3[-.]7|(opus|sonnet|haiku)-4([-.][015]\b|[-@]\d{8}|$))|gemini-2\.5/;
const BUDGETS: Record<string, number> = { minimal: 1024, low: 2048, medium: 8192, high: 16_384 };

/** The first pattern that matches applies. "efforts" in config.json overrides all. */
const known: [RegExp, string[]][] = [
  [/-chat\b|-image\b|-tts\b|-audio\b|^o1-(mini|preview)/, []],
  [BUDGETED, USUAL],
  [/claude-(opus|sonnet)-4[-.]6\b/, [...USUAL, 'max']],
  [/claude-[a-z]+-(4[-.][7-9]|[5-9])\b/, [...USUAL, 'xhigh', 'max']],
  [/^gpt-5(\.\d)?-pro/, ['high']],
  [/^gpt-(5\.[6-9]|[6-9])/, [...USUAL, 'xhigh', 'max']],
  [/^gpt-5\.[2-5]/, [...USUAL, 'xhigh']],
  [/^gpt-5(-mini|-nano)?(-\d{4}-|$)/, ['minimal', ...USUAL]],
  [/^gpt-5|^o\d|^gpt-oss/, USUAL],
  [/gemini-3-pro/, ['low', 'high']],
  [/gemini-[3-9]/, USUAL],
];

/** These models sign their thinking together with all that came before it, so a compaction or another tool voids it. */
export const bindsThinking = (id: string) => /claude-[a-z]+-(5[-.][1-9]\b|[6-9])/.test(id);

export function knownEfforts(provider: Provider, id: string): string[] {
  // What another server makes of the setting does not follow from what its models are called.
  const isUnknownServer =
    provider.type === 'openai-compatible' && makerOf(provider) !== 'openrouter' && !id.startsWith('gpt-oss');
  // Bedrock puts a region and the maker before the name.
  const bare =
    id
      .split('/')
      .at(-1)
      ?.replace(/^([a-z-]+\.)?openai\./, '') ?? '';
  return (!isUnknownServer && known.find(([pattern]) => pattern.test(bare))?.[1]) || [];
}

/** The shape of a model's requests. Each but `chat` is also the key of its SDK's options. */
export function formatOf({ provider: { type }, id }: Pick<Model, 'provider' | 'id'>) {
  if (type === 'vertex') return id.startsWith('claude') ? 'anthropic' : 'google';
  return type === 'azure' ? 'openai' : type === 'openai-compatible' ? 'chat' : type;
}

export interface EffortSettings {
  options: SharedV3ProviderOptions[string];
  maxOutputTokens: number;
}

/** For the formats that an SDK writes. */
export function effortSettings(model: Model): EffortSettings {
  const { provider, id, effort, maxOutput } = model;
  const plain = (options: EffortSettings['options']) => ({ options, maxOutputTokens: maxOutput });
  // Gateways refuse this field.
  const isBound =
    provider.type === 'anthropic' && bindsThinking(id) && provider.baseUrl.startsWith('https://api.anthropic.com/');
  const binding = isBound ? { blockBinding: { prefixMismatchBehavior: 'drop_block' } } : undefined;
  // Thinking that is not shown would look like a stall.
  const adaptive = { type: 'adaptive', display: 'summarized', ...binding };
  // The API refuses a binding with no type. Adaptive is what these models do unasked.
  if (!effort && provider.type === 'bedrock') return plain(bindsThinking(id) ? { reasoningConfig: adaptive } : {});
  if (!effort) return plain(binding ? { thinking: adaptive } : {});
  const budget = BUDGETED.test(id) && Math.max(1024, Math.min(BUDGETS[effort] ?? Infinity, Math.floor(maxOutput / 2)));
  // The SDKs add the budget to the output limit. With no room for the least budget, the model does not think.
  const budgeted = (key: string, budgetTokens: number) =>
    maxOutput > budgetTokens
      ? { options: { [key]: { type: 'enabled', budgetTokens } }, maxOutputTokens: maxOutput - budgetTokens }
      : plain({});
  switch (formatOf(model)) {
    case 'anthropic':
      return budget ? budgeted('thinking', budget) : plain({ thinking: adaptive, effort });
    case 'bedrock': {
      if (budget) return budgeted('reasoningConfig', budget);
      const thinking = /openai\./.test(id) ? {} : /nova/.test(id) ? { type: 'enabled' } : adaptive;
      return plain({ reasoningConfig: { ...thinking, maxReasoningEffort: effort } });
    }
    case 'google':
      return plain({
        thinkingConfig: { includeThoughts: true, ...(budget ? { thinkingBudget: budget } : { thinkingLevel: effort }) },
      });
    default:
      // OpenAI's SDK drops the effort for a model that it does not know.
      return plain({ reasoningEffort: effort, forceReasoning: true });
  }
}
