import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { call } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

async function site(pages) {
  const hits: string[] = [];
  const server = createServer((request, response) => {
    hits.push(request.url);
    const [status, headers, body] = pages[request.url] ?? [404, { 'content-type': 'text/plain' }, 'Nothing here'];
    if (status) response.writeHead(status, headers).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return {
    hits,
    port,
    host: `127.0.0.1:${port}`,
    fetch: (path: string, more = {}) => call('web_fetch', { url: `http://127.0.0.1:${port}${path}`, ...more }),
  };
}

const html = { 'content-type': 'text/html' };

test('a page comes as readable text, in its own encoding, a part at a time', async () => {
  const own = await site({
    '/old': [301, { location: '/page' }],
    '/page': [
      200,
      html,
      '<body><nav>Menu</nav><script>run()</script><h1>Title</h1><p>See <a href="next">this</a> &amp; that</p><table><tr><td>a<td>b</table>',
    ],
    '/gbk': [200, html, Buffer.concat([Buffer.from('<meta charset="gbk"><body>'), Buffer.from('d6d0cec4', 'hex')])],
    '/bomb': [200, { 'content-type': 'text/plain', 'content-encoding': 'gzip' }, gzipSync('a'.repeat(50_000_000))],
    '/picture': [200, { 'content-type': 'image/png' }, 'x'],
    '/loop': [302, { location: '/loop' }],
  });
  const world = await createWorld({ config: { web_fetch: { allow_private: own.host } } });
  world.model.on('card', [
    [
      ...['/old', '/gbk', '/bomb', '/picture', '/loop', '/gone'].map((path) => own.fetch(path)),
      own.fetch('/bomb', { offset: 1_999_990 }),
    ],
  ]);
  await world.run({ tasks: [{ key: 'card' }] });

  const [page, gbk, bomb, picture, loop, gone, end] = world.model.requestsFor('card')[1].results;
  expect(page).toBe(`[From http://${own.host}/page]\n\nTitle\n\nSee this [http://${own.host}/next] & that\n\n| a | b`);
  expect(gbk).toContain('中文');
  expect(bomb).toMatch(/of 2000000 shown. Continue with offset=49500/);
  expect(end).toMatch(/\na{10}\n\n\[Only the first 2 MB/);
  expect([picture, loop, gone]).toEqual(
    [/not text/, /more than 5 times/, /HTTP 404.\nNothing here/].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('a private address is refused however it is written, and after a redirect, before any connection', async () => {
  const hidden = await site({});
  const own = await site({
    '/away': [302, { location: `http://${hidden.host}/` }],
    '/file': [302, { location: 'file:///nothing' }],
  });
  const world = await createWorld({ config: { web_fetch: { allow_private: [own.host] } } });
  const spellings = ['localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]'].map((host) =>
    call('web_fetch', { url: `http://${host}:${hidden.port}/` }),
  );
  world.model.on('card', [[own.fetch('/file'), own.fetch('/away'), hidden.fetch('/'), ...spellings]]);
  await world.run({ tasks: [{ key: 'card' }] });

  const [file, ...refusals] = world.model.requestsFor('card')[1].results;
  expect(file).toContain('Only http and https');
  expect(refusals).toEqual(Array(6).fill(expect.stringContaining('private or local address')));
  expect([own.hits.length, hidden.hits]).toEqual([2, []]);
});

test('a server that does not answer is given up, and with the network off none is asked', async () => {
  const own = await site({ '/slow': [] });
  const world = await createWorld({
    config: { web_fetch: { allow_private: '127.0.0.0/8' }, heartbeat_timeout_seconds: 1e5 },
  });
  const clock = new TestClock();
  const muster = await world.open({ clock });
  world.model.on('card', [
    own.fetch('/slow'),
    () => {
      world.configure({ commands: { network: false } });
      return own.fetch('/other');
    },
  ]);
  await muster.submit({ tasks: [{ key: 'card' }] });
  await expect.poll(() => own.hits).toEqual(['/slow']);
  clock.advance(30_000);
  await muster.settled();
  expect(
    world.model
      .requestsFor('card')
      .slice(1)
      .map(({ last }) => last),
  ).toEqual([/more than 30 s/, /network off/].map((pattern) => expect.stringMatching(pattern)));
  expect(own.hits).toEqual(['/slow']);
});
