import { expect, test } from 'vitest';
import { withBomAndCrlf, writeFiles } from '../../support/files.ts';
import { createWorld } from '../../support/world.ts';

const AGENT = `---
name: a-reviewer-whose-name-is-much-too-long-for-an-id
description: Use it when: code changed.\\nExamples:
user: "Look at this"
assistant: "I will"
tools: Read, Glob, Bash(git log:*), NotebookEdit, mcp__db__query
model: sonnet
color: yellow
---

审查代码。
Be brief.
`;

async function importer() {
  const muster = await (await createWorld()).open({ works: false });
  return (content: string, path = 'file.md') => muster.call('importAgent', { body: { path, content } });
}

test('a file that is not valid YAML loads, and what cannot be mapped is reported', async () => {
  const { agent, notes } = await (await importer())(AGENT);
  expect(agent).toMatchObject({
    id: 'a-reviewer-whose-name-is-much-too-long-f',
    description: 'Use it when: code changed.\nExamples:\nuser: "Look at this"\nassistant: "I will"',
    system_prompt: '审查代码。\nBe brief.',

    tools: ['read', 'find', 'bash'],
    approve: ['bash'],
    mcp: { '*': 'disable', db: 'allow' },
    model: null,
    allow_discovery: true,
  });
  expect(notes).toEqual(
    [/Its id is/, /tool for NotebookEdit\./, /only some uses of bash/, /MCP servers.*db/, /"sonnet"/, /"color"/].map(
      (pattern) => expect.stringMatching(pattern),
    ),
  );
  const other = await (await importer())(withBomAndCrlf(AGENT));
  const place = { file: '', workspace: '', created_at: '' };
  expect({ ...other.agent, ...place }).toEqual({ ...agent, ...place });
});

test('ids come from the name or the file, and no agent is replaced', async () => {
  const load = await importer();
  const idOf = async (name: string, body: string, path?: string) =>
    (await load(`---\nname: ${name}\n---\n${body}`, path)).agent.id;
  expect([
    await idOf('Main', 'a'),
    await idOf('代码审查', 'b', 'Code Review.md'),
    await idOf('审查', 'c', '审查.md'),
    await idOf('审查', 'd', '审查.md'),
  ]).toEqual(['main-2', 'code-review', 'agent', 'agent-2']);
  await expect(idOf('Main', 'a')).rejects.toThrow(/imported already, as "main-2"/);
});

test.each([
  ['tools: ["Read", "Grep"]', { tools: ['read', 'grep'] }],
  ['tools: []', { tools: null }],
  ['tools: "*"', { tools: null }],
  ['tools: *', { tools: null }],
  ['Tools: read write', { tools: ['read', 'write'] }],
  [
    'disallowedTools: Write, Edit',
    { tools: expect.toSatisfy((tools) => tools.includes('bash') && !tools.includes('write')) },
  ],
  [
    'model: local/big\nmaxTurns: 9\nskills: a, b',
    { model: { provider: 'local', id: 'big' }, budget: { max_agent_iterations: 9 }, skills: ['a', 'b'] },
  ],
])('%j', async (lines, expected) => {
  expect((await (await importer())(`---\nname: x\n${lines}\n---\nBody`)).agent).toMatchObject(expected);
});

test('the command prints the agent, and in a folder one broken file holds up no other', async () => {
  const world = await createWorld();
  writeFiles(world.repo, {
    'one.md': AGENT,
    'agents/bad.md': 'No frontmatter',
    'agents/deep/good.md': '---\nname: good\n---\nHi',
  });
  const one = await world.cli('agent', 'import', 'one.md', '--json');
  expect([one.code, one.json.tools, one.stderr]).toEqual([
    0,
    ['read', 'find', 'bash'],
    expect.stringContaining('NotebookEdit'),
  ]);
  const many = await world.cli('agent', 'import', 'agents');
  expect([many.code, many.stdout, many.stderr]).toEqual([
    1,
    expect.stringMatching(/^good /),
    expect.stringMatching(/^agents\/bad.md:1: /),
  ]);
});
