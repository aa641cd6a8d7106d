// Where servers that speak OpenAI's chat format need more than that format.
import type { OpenAICompatibleProviderSettings } from '@ai-sdk/openai-compatible';

type Detail = { type?: string; index?: number; text?: string; summary?: string };
type Chunk = { choices?: { delta?: { reasoning_details?: Detail[] } }[] };

/** The key of a reply's metadata that goes back with the whole message. */
export const FOR_THE_MESSAGE = 'message';

/** OpenRouter wants the signed reasoning back, which it streams in fragments beside the plain text. */
function reasoningDetails() {
  const details: Detail[] = [];
  return {
    processChunk(chunk: unknown) {
      for (const detail of (chunk as Chunk | null)?.choices?.[0]?.delta?.reasoning_details ?? []) {
        const last = details.at(-1);
        const field = detail.type === 'reasoning.text' ? 'text' : detail.type === 'reasoning.summary' && 'summary';
        if (!field || !last || last.type !== detail.type || last.index !== detail.index) details.push(detail);
        else Object.assign(last, detail, { [field]: (last[field] ?? '') + (detail[field] ?? '') });
      }
    },
    buildMetadata: () => (details.length > 0 ? { [FOR_THE_MESSAGE]: { reasoning_details: details } } : undefined),
  };
}

export function quirksOf(provider: string): Partial<OpenAICompatibleProviderSettings> {
  if (provider === 'openrouter')
    return { metadataExtractor: { extractMetadata: async () => undefined, createStreamExtractor: reasoningDetails } };
  if (provider !== 'deepseek') return {};
  return {
    // While it thinks, it refuses a reply in the history that lacks this field.
    transformRequestBody: (body) => ({
      ...body,
      messages: body.messages.map((message: { role: string }) =>
        message.role === 'assistant' ? { reasoning_content: '', ...message } : message,
      ),
    }),
  };
}
