// What MCP servers really declare, and what transcripts really hold.

export const awkwardSchemas = {
  choice: {
    type: 'object',
    properties: { verbose: { type: 'boolean' } },
    anyOf: [
      { properties: { id: { type: 'integer' }, kind: { const: 'id' } }, required: ['id', 'kind'] },
      { properties: { url: { type: 'string', format: 'uri' }, kind: { const: 'url' } }, required: ['url', 'kind'] },
    ],
  },
  lists: {
    type: 'object',
    properties: {
      bare: { type: 'array' },
      nested: { type: 'array', items: { type: 'array', items: {} } },
      pair: { type: 'array', items: [{ type: 'string' }, { type: 'number' }] },
    },
  },
  references: {
    type: 'object',
    allOf: [{ $ref: '#/$defs/base' }],
    properties: { tree: { $ref: '#/$defs/node' }, lost: { $ref: 'other.json' }, self: { $ref: '#' } },
    $defs: {
      base: { properties: { name: { type: 'string' } }, required: ['name'] },
      node: { type: 'object', properties: { children: { type: 'array', items: { $ref: '#/$defs/node' } } } },
    },
  },
  oddities: {
    type: 'object',
    properties: {
      $filter: { type: ['string', 'number', 'null'], pattern: '^(?!x)', description: 'Half \ud83d.' },
      level: { enum: [1, 2, 'max', ''] },
      old: { type: 'number', required: true, minimum: 0, exclusiveMinimum: true },
      anything: {},
      map: { type: 'object', additionalProperties: { type: 'string' }, propertyNames: { pattern: 'a' } },
    },
    required: ['$filter', 'absent'],
  },
  nothing: { type: 'object' },
};

const usage = { input: 0, output: 0 };
const BAD = 'half \ud83d, NUL \0';

/** A transcript in which `model` and another have each written all that a provider refuses. */
export function awkwardSession(model: string) {
  const calls = [
    { type: 'tool-call', id: 'same', name: 'read', input: JSON.stringify({ path: BAD, [BAD]: [BAD], '': 1 }) },
    { type: 'tool-call', id: 'same', name: 'functions.read<|channel|>', input: '{"path": ' },
    { type: 'tool-call', id: `bad id|${BAD}`, name: '', input: '[1]' },
    { type: 'tool-call', id: '', name: `9${'x'.repeat(99)}`, input: 'null' },
  ];
  const results = [{ text: BAD }, { text: '', isError: true }, { text: ' \n\x1f' }, null];
  const replies = [model, 'other/model'].flatMap((model) => [
    { role: 'assistant', model, usage, parts: [] },
    {
      role: 'assistant',
      model,
      usage,
      parts: [
        { type: 'reasoning', text: BAD },
        { type: 'text', text: ' \x85' },
      ],
    },
    { role: 'user', kind: 'chat', text: ' ' },
    { role: 'assistant', model, usage, parts: [{ type: 'text', text: BAD }, ...calls] },
    { role: 'user', kind: 'person', text: BAD },
    { role: 'assistant', model, usage, parts: calls },
    { role: 'assistant', model, usage, parts: [{ type: 'text', text: 'Done. ' }] },
  ]);
  const entries = replies.map((message, seq) => ({
    seq,
    message,
    calls: message.parts?.includes(calls[0]) ? results.map((result) => ({ result })) : [],
  }));
  return { id: 'session', systemPrompt: BAD, entries };
}
