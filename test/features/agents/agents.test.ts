import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/files.ts';
import { bash, call, finish, gate, say } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

async function open(options = {}, worldOptions = {}) {
  const world = await createWorld(worldOptions);
  const muster = await world.open(options);
  const path = (...parts: string[]) => join(world.home, 'agents', ...parts);
  const agents = async () => (await muster.call('listAgents')).items;
  return { world, muster, path, agents };
}

test('a new agent gets its own file, workspace and starter files, and the first stays the default', async () => {
  const { muster, path, agents } = await open();
  expect(await muster.addAgent('aide', { name: '助手' })).toMatchObject({
    name: '助手',
    identity: { mention_patterns: ['@aide'] },
    session_scope: 'per-account-channel-peer',
    session_idle_minutes: 4320,
    is_default: false,
    cannot_start: null,
  });
  expect(readdirSync(path('aide'), { recursive: true }).sort()).toEqual([
    'agent.json',
    'workspace',
    'workspace/AGENTS.md',
    'workspace/SOUL.md',
    'workspace/USER.md',
  ]);
  const refusals = [
    [{ id: 'aide' }, 'already an agent'],
    [{ id: '../up' }, 'An id starts with'],
    [{ id: 'b', api_key: 'made-up' }, 'Provider settings'],
    [{ id: 'b', identity: { mention_patterns: ['＠AIDE'] } }, 'already mentions "助手"'],
    [{ id: 'b', model: { provider: 'locl', id: 'big' } }, 'Did you mean "local"?'],
    [{ id: 'b', thinking_effort: 'high' }, 'not known to support any effort'],
    [{ id: 'b', session_daily_reset: { time: '4 am', time_zone: 'Mars' } }, /HH:MM[\s\S]*time zone/],
    [{ id: 'b', approve: ['shell'] }, 'Choose from: bash'],
  ];
  for (const [body, message] of refusals) await expect(muster.call('createAgent', { body })).rejects.toThrow(message);

  await Promise.all(['aide', 'main', 'aide'].map((id) => muster.call('setDefaultAgent', { id })));
  expect((await agents()).filter(({ is_default }) => is_default)).toHaveLength(1);
  await muster.call('setDefaultAgent', { id: 'aide' });
  expect((await agents()).map(({ id, is_default }) => [id, is_default])).toEqual([
    ['aide', true],
    ['main', false],
  ]);
  expect((await muster.add('card')).agent).toBe('aide');
  rmSync(path('aide'), { recursive: true });
  expect(await agents()).toMatchObject([{ id: 'main', is_default: true }]);
});

test('a save changes what is given and keeps all else, and an edit by hand is seen and not overwritten', async () => {
  const { muster, path } = await open();
  const { version } = await muster.addAgent('notes');
  const written = {
    name: '笔记',
    model: { provider: 'gone', id: 'old', mine: 1 },
    thinking_effort: 'high',
    identity: { name: 'Scribe', mention_patterns: ['@n'], emoji: '📝' },
    session_scope: 'Per-Peer',
    unknown: { nested: [1, null], nothing: null },
  };
  writeFileSync(path('notes/agent.json'), `\uFEFF${JSON.stringify(written, null, 2).replaceAll('\n', '\r\n')}`);
  await expect(muster.call('changeAgent', { id: 'notes', body: { version, name: 'Lost' } })).rejects.toMatchObject({
    code: 'stale_version',
    details: {
      current: { name: '笔记', session_scope: 'per-peer', cannot_start: expect.stringContaining('no provider "gone"') },
    },
  });

  await muster.changeAgent('notes', { description: 'Takes notes.', identity: { mention_patterns: ['@notes'] } });
  expect(JSON.parse(readFileSync(path('notes/agent.json'), 'utf8'))).toEqual({
    ...written,
    description: 'Takes notes.',
    identity: { ...written.identity, mention_patterns: ['@notes'] },
  });
  expect((await muster.changeAgent('notes', { identity: { name: null } })).identity).toEqual({
    name: null,
    mention_patterns: ['@notes'],
  });
});

test('a broken file marks that agent only, and its work goes on once the file is mended', async () => {
  const { world, muster, path, agents } = await open();
  await muster.addAgent('notes');
  writeFileSync(path('notes/agent.json'), '{\n  "name": "Notes"\n  "description": ""\n}');
  mkdirSync(path('Bad Name'));
  expect((await agents()).map(({ id, error }) => [id, error])).toEqual([
    ['Bad Name', expect.stringContaining('Rename this folder')],
    ['main', null],
    ['notes', expect.stringMatching(/agent\.json:\d: /)],
  ]);
  await expect(muster.changeAgent('notes', { name: 'New' })).rejects.toThrow('Mend its file first');
  await muster.submit({ tasks: [{ key: 'theirs', agent: 'Notes' }, { key: 'other' }] });
  await muster.until('other', { status: 'completed' });
  await muster.until('theirs', { waiting: { reason: 'setup' } });

  writeFileSync(path('notes/agent.json'), '{"system_prompt": "Mended."}');
  await muster.until('theirs', { status: 'completed', attempts: 1 });
  expect(world.model.requestsFor('theirs')[0].system).toContain('Mended.');
  await expect(muster.submit({ tasks: [{ key: 'typo', agent: 'note' }] })).rejects.toThrow(
    'tasks[0].agent: There is no agent "note". Did you mean "notes"?',
  );
});

test.each([
  ['', /empty/],
  ['{\n  // mine\n  "name": "Notes"\n}', /agent\.json:2: Comments/],
  ['{"id": "other"}', /not its folder.*"notes"/],
])('an agent.json of %j is broken and keeps its mention', async (content, cause) => {
  const { muster, path, agents } = await open();
  await muster.addAgent('notes', { session_daily_reset: { time: '4:00', time_zone: 'UTC' } });
  writeFileSync(path('notes/agent.json'), content);
  expect((await agents()).at(-1)).toMatchObject({
    error: expect.stringMatching(cause),
    identity: { mention_patterns: ['@notes'] },
  });
});

test('the prompt is the layers that the page shows, in their order, with no id and no pattern', async () => {
  const { world, muster, path } = await open({}, { files: { 'CLAUDE.md': 'PROJECT RULE' } });
  await muster.addAgent('zq-scribe', {
    name: 'Scribe',
    system_prompt: 'OWN PROMPT',
    identity: { mention_patterns: ['@zq-call'] },
  });
  rmSync(path('zq-scribe/workspace/SOUL.md'));
  writeFiles(path('zq-scribe/workspace'), {
    'AGENTS.md': '\uFEFFFIRST\r\nFILE\r\n',
    'soul.md': '灵'.repeat(10_000),
    'USER.md': 'LAST FILE',
  });
  await muster.submit({ tasks: [{ key: 'card', agent: 'zq-scribe' }] });
  await muster.settled();
  world.model.otherwise(say('Hello.'));
  await muster.message('@zq-call hello');

  const [task, chat] = world.model.requests;
  expect(task.system).toMatch(
    /^You are an[\s\S]*OWN PROMPT[\s\S]*FIRST\nFILE[\s\S]*灵\n\n\[Cut for length[\s\S]*LAST FILE[\s\S]*PROJECT RULE$/,
  );
  for (const [request, query] of [
    [task, { board: muster.board.id }],
    [chat, {}],
  ]) {
    const { items } = await muster.call('agentContext', { id: 'zq-scribe', query });
    const places = items.filter(({ text }) => text).map(({ text }) => request.system.indexOf(text));
    expect(places).toEqual(places.toSorted((a, b) => a - b).filter((place) => place >= 0));
    expect(items.filter(({ truncated }) => truncated)).toMatchObject([{ source: path('zq-scribe/workspace/soul.md') }]);
    expect(JSON.stringify(request.body)).not.toContain('zq-');
  }
});

test('workspace files: reading creates none, a save keeps the encoding and needs the version, and no link leads out', async () => {
  const { world, muster, path } = await open();
  const file = (name: string) => path('main/workspace', name);
  const on = (name: string, more = {}) => ({ id: 'main', name, ...more });
  await muster.call('listAgents');
  rmSync(file('SOUL.md'));
  chmodSync(file('USER.md'), 0o444);
  writeFileSync(file('AGENTS.md'), '\uFEFF一\r\n');
  const { items } = await muster.call('listWorkspace', { id: 'main' });
  expect(items).toMatchObject([
    { name: 'AGENTS.md', path: file('AGENTS.md'), exists: true, writable: true, modified_at: expect.any(String) },
    { name: 'SOUL.md', exists: false, modified_at: null },
    { name: 'USER.md', exists: true, writable: false, error: expect.stringMatching(/read-only|EACCES/) },
  ]);
  expect(JSON.stringify(items)).not.toContain('一');
  await expect(muster.call('readWorkspaceFile', on('SOUL.md'))).rejects.toMatchObject({ code: 'not_found' });
  await expect(muster.call('readWorkspaceFile', on('../agent.json'))).rejects.toMatchObject({ code: 'not_found' });
  expect(existsSync(file('SOUL.md'))).toBe(false);

  const save = async (name: string, content: string) => {
    const { version } = await muster.call('readWorkspaceFile', on(name));
    return muster.call('writeWorkspaceFile', on(name, { body: { content, version } }));
  };
  const { version } = await save('AGENTS.md', '一\n二\n');
  expect(readFileSync(file('AGENTS.md'), 'utf8')).toBe('\uFEFF一\r\n二\r\n');
  writeFileSync(file('AGENTS.md'), 'By hand.');
  await expect(
    muster.call('writeWorkspaceFile', on('AGENTS.md', { body: { content: 'Lost', version } })),
  ).rejects.toMatchObject({ details: { current: { content: 'By hand.' } } });
  await expect(muster.call('createWorkspaceFile', on('AGENTS.md'))).rejects.toMatchObject({ code: 'already_exists' });
  await expect(save('USER.md', 'Lost')).rejects.toMatchObject({ code: 'not_writable' });

  writeFileSync(join(world.home, 'secret.txt'), 'made-up-secret');
  symlinkSync(join(world.home, 'secret.txt'), file('SOUL.md'));
  await expect(save('SOUL.md', 'Lost')).rejects.toThrow('leads outside the workspace');
  expect(JSON.stringify(await muster.call('agentContext', { id: 'main' }))).not.toContain('made-up-secret');
});

test("an agent's tools are those that it lists", async () => {
  const { world, muster } = await open();
  await muster.changeAgent('main', { tools: ['read'] });
  world.model.on('card', [bash('touch a.txt')]);
  await muster.submit({ tasks: [{ key: 'card' }] });
  await muster.settled();
  expect(world.model.requests[0].body.tools.map((tool) => tool.function.name)).toEqual(['read', 'finish', 'block']);
  expect(world.model.requests[1].last).toContain('There is no tool "bash"');
});

test('deleting an agent takes only what is its own, and its tasks wait for another', async () => {
  const { world, muster, path, agents } = await open({ slots: 1 });
  await muster.addAgent('notes', { system_prompt: 'OF NOTES' });
  symlinkSync(world.repo, path('notes/workspace/project'));
  const held = gate();
  world.model.otherwise(({ title, system }) =>
    !title
      ? say('Hello.')
      : system.includes('OF NOTES')
        ? held.thenReply(call('block', { reason: 'Stuck.' }))()
        : finish(),
  );
  const [own, other] = [await muster.message('@notes a private word'), await muster.message('hello')];
  await muster.submit({
    tasks: [
      { key: 'begun', agent: 'notes' },
      { key: 'child', agent: 'notes', after: 'begun' },
    ],
  });
  await expect.poll(() => world.model.requestsFor('begun')).toHaveLength(1);
  await expect(muster.call('deleteAgent', { id: 'main' })).rejects.toThrow('is the default');
  await expect(muster.call('deleteAgent', { id: 'notes' })).rejects.toThrow('is working');
  held.open();
  await muster.settled();
  await muster.call('changeBoard', { id: muster.board.id, body: { paused: true } });
  await muster.command('unblock', 'begun');
  expect(await muster.call('agentUsage', { id: 'notes' })).toMatchObject({
    sessions: 1,
    unfinished_tasks: 2,
    session_bytes: expect.toSatisfy((bytes) => bytes > 50),
  });

  await muster.call('deleteAgent', { id: 'notes' });
  expect(readdirSync(path()).sort()).toEqual(['default.txt', 'main']);
  expect(existsSync(join(world.repo, 'README.md'))).toBe(true);
  expect((await muster.call('listChats')).items).toMatchObject([{ id: other.session_id }]);
  expect((await muster.call('getTranscript', { id: own.session_id })).items).toEqual([]);
  expect(JSON.stringify(await muster.events())).not.toContain('a private word');
  const waiting = {
    status: 'blocked',
    waiting: { reason: 'setup', message: expect.stringContaining('another agent') },
  };
  expect(await muster.tasks()).toMatchObject({ begun: waiting, child: waiting });

  await muster.call('changeBoard', { id: muster.board.id, body: { paused: false } });
  await muster.change('begun', { agent: 'main' });
  await muster.until('begun', { status: 'completed' });
  expect(world.model.requestsFor('begun').at(-1).text).toContain('begun before it was given to you');
  expect([await muster.task('child'), await agents()]).toMatchObject([waiting, [{ id: 'main', is_default: true }]]);
});

test('a deletion that fails midway leaves the agent, its sessions and the default as they were', async () => {
  const { world, muster, agents } = await open();
  world.model.otherwise(say('Hello.'));
  await muster.addAgent('notes');
  await muster.message('@notes hello');
  const before = await agents();
  const rename = (from: string, to: string) =>
    sql`alter table ${sql.table(from)} rename to ${sql.table(to)}`.execute(muster.app.engine.db.sql);
  await rename('inbox', 'hidden');
  await expect(muster.call('deleteAgent', { id: 'notes' })).rejects.toThrow('inbox');
  expect(muster.faults.splice(0)).toHaveLength(1);
  await rename('hidden', 'inbox');
  expect(await agents()).toEqual(before);
  expect(await muster.call('agentUsage', { id: 'notes' })).toMatchObject({ sessions: 1 });
});

test('the agent commands', async () => {
  const world = await createWorld();
  const added = await world.cli(
    'agent',
    'add',
    'notes',
    '--name',
    '笔记',
    '--model',
    'local/big',
    '--mention',
    '@笔记',
    '--json',
  );
  expect(added.json).toMatchObject({
    id: 'notes',
    model: { provider: 'local', id: 'big' },
    identity: { mention_patterns: ['@笔记'] },
  });
  expect((await world.cli('agent', 'list')).stdout).toMatch(/main .*\(default agent\)\nnotes +笔记 +local\/big/);
  expect((await world.cli('agent', 'show', 'notes')).stdout).toMatch(/Mentions +@笔记[\s\S]*agents\/notes\/workspace/);
  expect(await world.cli('agent', 'delete', 'notes')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/cannot be undone.*--yes/),
  });
  expect((await world.cli('agent', 'delete', 'notes', '--yes')).code).toBe(0);
  expect(await world.cli('agent', 'show', 'notes')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no agent "notes"'),
  });
});
