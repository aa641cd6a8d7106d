// What the reason for which a reply ended means. One that is not known here is never taken for success.
import type { LanguageModelV3FinishReason } from '@ai-sdk/provider';
import type { FailureKind } from './failure.ts';

type Ending = 'whole' | 'cut_off' | FailureKind;

const endings: [RegExp, Ending][] = [
  [/^(stop|stop_sequence|end_turn|eos|eos_token|tool_calls?|tool_use|function_call)$/i, 'whole'],
  [/^(length|max_tokens|max_output_tokens|continuation)$/i, 'cut_off'],
  [/^(model_context_window_exceeded|model_length)$/i, 'context_overflow'],
  [
    /^(content_filter(ed)?|sensitive|refusal|safety|recitation|language|blocklist|prohibited_content|spii)$/i,
    'declined',
  ],
  [/^(network_error|insufficient_system_resource|abort(ed)?)$/i, 'transient'],
];

export function endingOf({ unified, raw }: LanguageModelV3FinishReason): Ending {
  if (unified === 'content-filter') return 'declined';
  // The SDKs take an unknown reason for a good one if the reply has a call, so the provider's own word decides.
  if (raw) return endings.find(([pattern]) => pattern.test(raw))?.[1] ?? 'bad_reply';
  // OpenAI's Responses give no word for a whole reply. Otherwise a stream that ends early raises no error, and only this shows it.
  return unified === 'stop' || unified === 'tool-calls' ? 'whole' : 'transient';
}
