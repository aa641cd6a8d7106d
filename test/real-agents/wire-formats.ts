// One reply in each maker's streaming format. A call is `[name, input]`; with none, the reply is "Done."
import { randomUUID } from 'node:crypto';

/** What a reply is said to have used. Most of a real agent's input comes from the cache, and it grows with each call. */
export function usageAfter(calls: number) {
  const [fresh, cached, output] = [1000, 20_000 + calls * 10, 100];
  return { fresh, cached, output, total: fresh + cached + output };
}

const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '')}`;

export function anthropicMessages(call, used, { model }) {
  const usage = { input_tokens: used.fresh, cache_read_input_tokens: used.cached, cache_creation_input_tokens: 0 };
  const message = { id: newId('msg'), type: 'message', role: 'assistant', model, content: [] };
  const [content_block, delta] = call
    ? [
        { type: 'tool_use', id: newId('toolu'), name: call[0], input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(call[1]) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text: 'Done.' },
      ];
  return [
    { type: 'message_start', message: { ...message, usage: { ...usage, output_tokens: 1 } } },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    {
      type: 'message_delta',
      delta: { stop_reason: call ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: used.output },
    },
    { type: 'message_stop' },
  ];
}

export function openaiResponses(call, used) {
  const [name, input] = call ?? [];
  const item = !call
    ? { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] }
    : { type: 'custom_tool_call', call_id: newId('call'), name, input };
  const id = newId('resp');
  const usage = {
    input_tokens: used.fresh + used.cached,
    input_tokens_details: { cached_tokens: used.cached },
    output_tokens: used.output,
    output_tokens_details: { reasoning_tokens: 40 },
    total_tokens: used.total,
  };
  const text = [
    { type: 'response.output_item.added', item: { ...item, content: [] } },
    { type: 'response.output_text.delta', item_id: item.id, delta: 'Done.' },
  ];
  return [
    { type: 'response.created', response: { id } },
    ...(call ? [] : text),
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id, usage } },
  ];
}

export function openaiChat(call, used) {
  const fn = call && { name: call[0], arguments: JSON.stringify(call[1]) };
  const delta = call
    ? { tool_calls: [{ index: 0, id: newId('call'), type: 'function', function: fn }] }
    : { content: 'Done.' };
  const usage = {
    prompt_tokens: used.fresh + used.cached,
    prompt_tokens_details: { cached_tokens: used.cached },
    completion_tokens: used.output,
  };
  return [{ choices: [{ index: 0, delta, finish_reason: call ? 'tool_calls' : 'stop' }], usage }];
}

export function geminiContent(call, used) {
  const parts = [call ? { functionCall: { name: call[0], args: call[1] } } : { text: 'Done.' }];
  const usageMetadata = {
    promptTokenCount: used.fresh + used.cached,
    cachedContentTokenCount: used.cached,
    candidatesTokenCount: used.output,
    totalTokenCount: used.total,
  };
  return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata }];
}
