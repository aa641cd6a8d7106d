import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';

/** fetch would not send a Host of our choosing. The connection itself always goes to the test's own server. */
async function send(url: string, path: string, headers: object, body?: string) {
  const sent = request(url + path, { method: body ? 'POST' : 'GET', headers, agent: false }).end(body);
  const [response] = await once(sent, 'response');
  const isStream = response.headers['content-type']?.startsWith('text/event-stream');
  if (isStream) sent.destroy();
  return { status: response.statusCode, headers: response.headers, body: isStream ? '' : await text(response) };
}

async function serve(address = {}) {
  const world = await createWorld({ config: { allowed_origins: ['https://muster.example.com'] } });
  const muster = await world.open({ slots: 0 });
  const { url, token } = await muster.listen(address);
  const authorization = `Bearer ${token}`;
  const create = (headers) =>
    send(
      url,
      `/api/boards/${muster.board.id}/tasks`,
      { 'content-type': 'text/plain', ...headers },
      '{"title":"Planted"}',
    );
  const upgrade = {
    connection: 'Upgrade',
    upgrade: 'websocket',
    'sec-websocket-version': '13',
    'sec-websocket-key': 'AAAAAAAAAAAAAAAAAAAAAA==',
  };
  const tryAll = (headers) =>
    Promise.all([
      create(headers),
      send(url, '/api/events', { 'last-event-id': '0', ...headers }),
      send(url, '/api/events', { ...upgrade, ...headers }),
    ]);
  return { muster, url, authorization, tryAll, port: new URL(url).port };
}

test('a foreign page, a foreign host and a missing token get no card and no event', async () => {
  const { muster, url, authorization, tryAll, port } = await serve();
  const refused = [
    [403, { authorization, origin: 'https://foreign.example' }],
    [403, { authorization, origin: 'null' }],
    [403, { authorization, origin: 'http://127.0.0.1:1' }],
    [403, { authorization, origin: 'http://muster.example.com' }],
    [403, { authorization, host: `foreign.example:${port}`, origin: `http://foreign.example:${port}` }],
    [403, { authorization, host: `192.0.2.1:${port}` }],
    [401, {}],
    [401, { origin: url }],
    [401, { authorization: `${authorization}x` }],
  ];
  for (const [status, headers] of refused) {
    for (const response of await tryAll(headers)) {
      expect(response.status, JSON.stringify(headers)).toBe(status);
      expect(Object.keys(JSON.parse(response.body))).toEqual(['error']);
      expect(response.headers).not.toHaveProperty('access-control-allow-origin');
    }
  }
  expect(await muster.tasks()).toEqual({});

  const proxy = { origin: 'https://muster.example.com' };
  for (const headers of [{}, { origin: url }, proxy, { ...proxy, host: 'muster.example.com' }])
    expect((await tryAll({ authorization, ...headers })).map(({ status }) => status)).toEqual([201, 200, 200]);
});

test('with --host, an address is accepted as the host, and a foreign name or a missing token still is not', async () => {
  const { authorization, tryAll, port } = await serve({ host: '127.0.0.2' });
  const statusOf = async (headers) => (await tryAll(headers))[0].status;
  const remote = { host: `192.0.2.1:${port}`, origin: `http://192.0.2.1:${port}` };
  expect(await statusOf({ authorization, ...remote })).toBe(201);
  expect(await statusOf(remote)).toBe(401);
  expect(await statusOf({ authorization, host: `foreign.example:${port}` })).toBe(403);
});

// It needs the web app.
test('pages need no token, may load nothing from elsewhere, and give away no other file', async () => {
  const { url } = await serve();
  const { status, headers, body } = await send(url, '/boards/any/tasks/any', {});
  expect([status, headers['cache-control']]).toEqual([200, 'no-cache']);
  expect(headers['content-security-policy']).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|data:|https?:/);
  expect((await send(url, /src="(.*?)"/.exec(body)[1], {})).headers['content-type']).toContain('javascript');
  for (const path of ['/assets/missing.js', '/assets/..%2f..%2fapp.js', '/assets/..%5c..%5capp.js'])
    expect((await send(url, path, {})).status).toBe(404);
  expect((await send(url, '/', { host: 'foreign.example' })).status).toBe(403);
});
