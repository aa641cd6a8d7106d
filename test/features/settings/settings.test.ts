import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { finish, refuse } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const KEY = 'made-up-key-0123456789';

async function unconfigured() {
  const world = await createWorld({ config: { providers: {}, default_model: undefined } });
  return { world, muster: await world.open() };
}

test('a task that waits for a model goes on when one is connected, and the key is in one private file', async () => {
  const { world, muster } = await unconfigured();
  world.model.otherwise(({ headers }) =>
    headers.authorization === `Bearer ${KEY}` ? finish() : refuse(401, `Bad ${headers.authorization}`),
  );
  await muster.submit({ tasks: [{ key: 'card' }] });
  await muster.until('card', { waiting: { reason: 'setup' } });
  await muster.call('saveProvider', {
    name: 'mine',
    body: { base_url: world.model.url, api_key: 'made-up-wrong-key' },
  });
  await muster.call('changeSettings', { body: { default_model: 'mine/big' } });
  await muster.until('card', { waiting: { message: expect.stringContaining('did not accept the key') } });
  const saved = await muster.call('saveProvider', { name: 'mine', body: { api_key: ` ${KEY}\n` } });
  await muster.until('card', { status: 'completed', attempts: 1 });

  expect(saved).toMatchObject({ key: 'saved', problem: null });
  expect(statSync(join(world.home, 'keys.json')).mode & 0o777).toBe(0o600);
  const seen = [
    saved,
    await muster.call('listProviders'),
    await muster.call('getSettings'),
    await muster.events(),
    world.model.requests.map(({ body }) => body),
  ];
  expect(JSON.stringify(seen) + readFileSync(join(world.home, 'config.json'))).not.toContain('made-up');
  await muster.call('removeProvider', { name: 'mine' });
  expect(readFileSync(join(world.home, 'keys.json'), 'utf8')).not.toContain(KEY);
});

async function startLister(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url, 'http://localhost');
    requests.push(request.headers);
    const [status, body] = answer(url, request.headers);
    response.writeHead(status).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${server.address().port}/v1` };
}

test.each([
  [
    'anthropic',
    'x-api-key',
    'after_id',
    { data: [{ id: 'a' }], has_more: true, last_id: 'a' },
    { data: [{ id: 'b' }], has_more: false, last_id: 'b' },
  ],
  [
    'google',
    'x-goog-api-key',
    'pageToken',
    { models: [{ name: 'models/a' }], nextPageToken: 'a' },
    { models: [{ name: 'models/b' }] },
  ],
  ['openai', 'authorization', 'after', { data: [{ id: 'a' }, { id: 'b' }] }, undefined],
])(
  'the test of a connection to %s lists every page of models, and saves nothing',
  async (type, header, cursor, first, second) => {
    const { muster } = await unconfigured();
    const lister = await startLister((url, headers) => {
      if (!headers[header]?.endsWith(KEY)) return [401, { error: { message: 'No.' } }];
      return url.pathname === '/v1/models' ? [200, url.searchParams.get(cursor) === 'a' ? second : first] : [404, {}];
    });
    const run = (changes) =>
      muster.call('testProvider', { name: 'mine', body: { type, base_url: lister.url, api_key: KEY, ...changes } });
    expect(await run({})).toEqual({ ok: true, problem: null, models: ['a', 'b'] });
    expect(await run({ api_key: 'wrong' })).toMatchObject({ ok: false, problem: { kind: 'account' } });
    expect((await run({ base_url: `${lister.url}/typo` })).problem.message).toContain('Check the address');
    expect(await run({ model: 'a' })).toMatchObject({ ok: false, models: ['a', 'b'] });
    expect((await muster.call('listProviders')).items.map(({ name }) => name)).not.toContain('mine');
  },
);

test('a saved key is never sent to another address', async () => {
  const { muster } = await unconfigured();
  const [first, second] = [await startLister(() => [200, { data: [] }]), await startLister(() => [200, { data: [] }])];
  await muster.call('saveProvider', { name: 'mine', body: { base_url: first.url, api_key: KEY } });
  const moved = { name: 'mine', body: { base_url: second.url } };
  expect((await muster.call('testProvider', moved)).problem.message).toContain('Enter the key again');
  expect(await muster.call('saveProvider', moved)).toMatchObject({ key: 'missing' });
  expect(second.requests).toEqual([]);
});

test('saving changes only what is given, and refuses what would lose or break something', async () => {
  const { world, muster } = await unconfigured();
  const file = join(world.home, 'config.json');
  const written = { slots: 2, commands: { env: { MINE: '值' } }, diagnostics: { block_cycles: 5 } };
  writeFileSync(file, `\uFEFF${JSON.stringify(written, null, 2).replaceAll('\n', '\r\n')}`);
  const change = (body) => muster.call('changeSettings', { body });
  const settings = await change({
    slots: null,
    allowed_origins: 'HTTPS://Muster.Example.com/',
    diagnostics: { repeated_failures: 1 },
  });
  expect(settings).toMatchObject({ slots: 4, diagnostics: { block_cycles: 5, repeated_failures: 1 } });
  expect(settings).not.toHaveProperty('commands');
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({
    commands: written.commands,
    allowed_origins: ['https://muster.example.com'],
    diagnostics: { block_cycles: 5, repeated_failures: 1 },
  });

  await expect(change({ diagnostics: { block_cycles: 0 } })).rejects.toMatchObject({
    details: { fields: { 'diagnostics.block_cycles': expect.any(String) } },
  });
  await expect(change({ allowed_origins: ['muster.example.com'] })).rejects.toThrow('Give an origin');
  await expect(change({ default_model: 'antropic/x' })).rejects.toThrow('Did you mean "anthropic"?');
  for (const [text, message] of [
    ['# Mine\nslots: 3\n', 'drop its comments'],
    ['{"slots": ', 'config.json:1'],
  ]) {
    writeFileSync(file, text);
    await expect(change({ slots: 1 })).rejects.toThrow(message);
    expect(readFileSync(file, 'utf8')).toBe(text);
  }
  expect((await muster.call('status')).config_problem).toContain('config.json:1');
});

test('an edit of config.json by hand sets waiting work going', async () => {
  const world = await createWorld({ config: { slots: 0 } });
  const muster = await world.open();
  await muster.submit({ tasks: [{ key: 'card', run: 'true' }] });
  world.configure({ slots: 1 });
  await muster.until('card', { status: 'completed' });
});
