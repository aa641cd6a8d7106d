import type { LanguageModelV3Prompt, SharedV3ProviderOptions } from '@ai-sdk/provider';

/**
 * The messages to mark, since Claude caches only up to marks. One after the system prompt is shared by all tasks;
 * one on the last message is read by the next step; one on the previous step's last message still hits when a large
 * batch of tool calls has come between.
 */
export const cachePoints = (prompt: LanguageModelV3Prompt) => [
  0,
  prompt.findLastIndex(({ role }) => role === 'assistant') - 1,
  prompt.length - 1,
];

export function withCacheMarks(prompt: LanguageModelV3Prompt, mark: SharedV3ProviderOptions): LanguageModelV3Prompt {
  const marked = cachePoints(prompt);
  return prompt.map((message, index) => {
    if (!marked.includes(index)) return message;
    if (message.role === 'system') return { ...message, providerOptions: mark };
    const content = message.content.map((part) =>
      part === message.content.at(-1) ? { ...part, providerOptions: mark } : part,
    );
    return { ...message, content } as typeof message;
  });
}
