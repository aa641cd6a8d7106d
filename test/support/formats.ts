// A reply with signed thinking, text and calls, as each format streams it.
import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { encodeEventStreamMessage } from '@copilotkit/aimock';
import { temporaryFolder, writeFiles } from './files.ts';

export const [THOUGHT, SIGNATURE] = ['Let me think.', 'c2lnbmVk'];

interface Reply {
  calls?: [name: string, input: object][];
  /** In place of the usual one. */
  reason?: string;
}

let made = 0;
const newId = () => `call_${made++}`;
export const events = (...all: unknown[]) => ({ body: all.map((event) => `data: ${JSON.stringify(event)}\n\n`) });

function anthropic({ calls = [], reason = calls.length > 0 ? 'tool_use' : 'end_turn' }: Reply) {
  const blocks = [
    [
      { type: 'thinking', thinking: '' },
      { type: 'thinking_delta', thinking: THOUGHT },
      { type: 'signature_delta', signature: SIGNATURE },
    ],
    [{ type: 'redacted_thinking', data: SIGNATURE }],
    [
      { type: 'text', text: '' },
      { type: 'text_delta', text: 'Here.' },
    ],
    ...calls.map(([name, input]) => [
      { type: 'tool_use', id: newId(), name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ]),
  ];
  return events(
    { type: 'message_start', message: { id: 'msg_1', usage: { input_tokens: 100 } } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: reason }, usage: { output_tokens: 10 } },
    { type: 'message_stop' },
  );
}

function openai({ calls = [], reason }: Reply) {
  const items = [
    [
      { type: 'reasoning', id: `rs_${made++}`, encrypted_content: SIGNATURE },
      { type: 'response.reasoning_summary_text.delta', summary_index: 0, delta: THOUGHT },
    ],
    [
      { type: 'message', id: `msg_${made++}` },
      { type: 'response.output_text.delta', delta: 'Here.' },
    ],
    ...calls.map(([name, input]) => [
      {
        type: 'function_call',
        id: `fc_${made++}`,
        call_id: newId(),
        name,
        arguments: JSON.stringify(input),
        status: 'completed',
      },
    ]),
  ];
  return events(
    { type: 'response.created', response: { id: 'resp_1', created_at: 1, model: 'gpt' } },
    ...items.flatMap(([item, ...deltas], output_index) => [
      { type: 'response.output_item.added', output_index, item },
      ...deltas.map((delta) => ({ ...delta, output_index, item_id: item.id })),
      { type: 'response.output_item.done', output_index, item },
    ]),
    {
      type: reason ? 'response.incomplete' : 'response.completed',
      response: { incomplete_details: reason && { reason }, usage: { input_tokens: 100, output_tokens: 10 } },
    },
  );
}

function google({ calls = [], reason = 'STOP' }: Reply) {
  const parts = [
    { text: THOUGHT, thought: true },
    { text: 'Here.' },
    ...calls.map(([name, args], index) => ({
      functionCall: { name, args },
      thoughtSignature: index ? undefined : SIGNATURE,
    })),
  ];
  return events(...parts.map((part) => ({ candidates: [{ content: { role: 'model', parts: [part] } }] })), {
    candidates: [{ finishReason: reason }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10 },
  });
}

function bedrock({ calls = [], reason = calls.length > 0 ? 'tool_use' : 'end_turn' }: Reply) {
  const blocks = [
    [undefined, { reasoningContent: { text: THOUGHT } }, { reasoningContent: { signature: SIGNATURE } }],
    [undefined, { text: 'Here.' }],
    ...calls.map(([name, input]) => [
      { toolUse: { toolUseId: newId(), name } },
      { toolUse: { input: JSON.stringify(input) } },
    ]),
  ];
  const all = [
    ['messageStart', { role: 'assistant' }],
    ...blocks.flatMap(([start, ...deltas], contentBlockIndex) => [
      ...(start ? [['contentBlockStart', { contentBlockIndex, start }]] : []),
      ...deltas.map((delta) => ['contentBlockDelta', { contentBlockIndex, delta }]),
      ['contentBlockStop', { contentBlockIndex }],
    ]),
    ['messageStop', { stopReason: reason }],
    ['metadata', { usage: { inputTokens: 100, outputTokens: 10, totalTokens: 110 } }],
  ];
  return {
    headers: { 'content-type': 'application/vnd.amazon.eventstream' },
    body: all.map(([type, payload]) => encodeEventStreamMessage(type, payload)),
  };
}

function chat({ calls = [], reason = calls.length > 0 ? 'tool_calls' : 'stop' }: Reply, url: string) {
  const details = [
    { type: 'reasoning.text', text: THOUGHT, signature: SIGNATURE, format: 'anthropic-claude-v1', index: 0 },
  ];
  const isGoogle = url.includes('googleapis');
  const thinking = url.includes('openrouter')
    ? { reasoning: THOUGHT, reasoning_details: details }
    : {
        [/groq|11434/.test(url) ? 'reasoning' : 'reasoning_content']:
          isGoogle || url.includes('api.openai') ? undefined : THOUGHT,
      };
  const tool_calls = calls.map(([name, input], index) => ({
    index,
    id: newId(),
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
    extra_content: isGoogle && index === 0 ? { google: { thought_signature: SIGNATURE } } : undefined,
  }));
  return events(...[thinking, { content: 'Here.' }, { tool_calls }].map((delta) => ({ choices: [{ delta }] })), {
    choices: [{ delta: {}, finish_reason: reason }],
    usage: { prompt_tokens: 100, completion_tokens: 10 },
  });
}

/** In the format that the address asks for. */
export function replyTo({ url }: { url: string }, reply: Reply = {}) {
  const formats = [
    [/\/messages$|:streamRawPredict$/, anthropic],
    [/\/responses$/, openai],
    [/:streamGenerateContent\?alt=sse$/, google],
    [/\/converse-stream$/, bedrock],
    [/\/chat\/completions$/, chat],
  ] as const;
  return formats.find(([pattern]) => pattern.test(url))?.[1](reply, url) ?? { status: 404, body: '' };
}

/** A made-up key for each provider that needs nothing else. */
export const keys = {
  ...Object.fromEntries(
    [
      'ANTHROPIC',
      'OPENAI',
      'GEMINI',
      'AZURE_OPENAI',
      'DEEPSEEK',
      'DASHSCOPE',
      'MOONSHOT',
      'ZAI',
      'OPENROUTER',
      'GOOGLE_VERTEX',
    ].map((maker) => [`${maker}_API_KEY`, `made-up-${maker}`]),
  ),
  AWS_BEARER_TOKEN_BEDROCK: 'made-up-AWS',
  AZURE_OPENAI_ENDPOINT: 'https://mine.openai.azure.com/',
};

export function googleFile(content: object | string): string {
  const folder = temporaryFolder();
  writeFiles(folder, { 'key.json': typeof content === 'string' ? content : JSON.stringify(content, null, 2) });
  return join(folder, 'key.json');
}

export function serviceAccount() {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const private_key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  return {
    publicKey,
    login: { type: 'service_account', project_id: 'mine', client_email: 'a@example.com', private_key },
  };
}
