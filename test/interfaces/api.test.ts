import { Validator } from '@seriousme/openapi-schema-validator';
import { expect, test } from 'vitest';
import { routes } from '../../src/contract/api.ts';
import { Client } from '../../src/contract/index.ts';
import { bash, finish, gate } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

test('the OpenAPI document is valid and holds every route', async () => {
  const muster = await (await createWorld()).open({ works: false });
  const document = await muster.call('openApi');
  expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
  const operations = Object.values(document.paths).flatMap((methods) => Object.values(methods));
  expect(operations.map(({ operationId }) => operationId).sort()).toEqual(Object.keys(routes).sort());
  const { schema } = document.paths['/api/tasks/{id}'].patch.requestBody.content['application/json'];
  expect([schema.required, schema.properties.title.type]).toEqual([['version'], 'string']);
});

test('the event stream resumes from any event with no gap and no repeat', async () => {
  const muster = await (await createWorld()).open({ slots: 0 });
  const submitted = muster
    .submit({ tasks: Array.from({ length: 200 }, (_, key) => ({ key })) })
    .then(() => muster.add('last'));
  const seen = [];
  // Each connection is dropped in the middle of a batch, while events are still being written.
  for (let size = 1; seen.at(-1)?.data.title !== 'last'; size *= 5) {
    const stop = new AbortController();
    const limit = seen.length + size;
    await muster.client.follow(seen.at(-1)?.id ?? 0, stop.signal, {
      onEvent(event) {
        if (!stop.signal.aborted) seen.push(event);
        if (seen.length === limit || event.data.title === 'last') stop.abort();
      },
    });
  }
  await submitted;
  expect(seen).toEqual(await muster.events());
  expect(seen.length).toBeGreaterThan(600);
});

test('a follower that comes late still gets the whole of a reply and of a command that are under way', async () => {
  const world = await createWorld();
  const muster = await world.open();
  const held = gate();
  world.model.on('card', [held.thenReply(bash('echo 构建中; while [ ! -e go ]; do sleep 0.05; done')), finish()]);
  await muster.submit({ tasks: [{ key: 'card' }] });
  await expect.poll(() => world.model.requests.length).toBe(1);
  world.model.requests[0].send({ content: 'One ' });

  let draft = { kind: '', text: '' };
  const stop = new AbortController();
  const following = muster.client.follow(0, stop.signal, {
    onEvent() {},
    onDraft({ kind, keep, text }) {
      draft = { kind, text: draft.text.slice(0, keep) + text };
    },
  });
  await expect.poll(() => draft).toEqual({ kind: 'reply', text: 'One ' });
  world.model.requests[0].send({ content: 'two.' });
  await expect.poll(() => draft).toEqual({ kind: 'reply', text: 'One two.' });
  held.open();
  await expect.poll(() => draft).toEqual({ kind: 'output', text: '构建中' });
  await muster.command('cancel', 'card');
  await expect.poll(() => draft.text).toBe('');
  stop.abort();
  await following;
});

test.each([
  ['GET', '/api/nothing', undefined, 404, 'openapi.json'],
  ['GET', '/api/tasks/task_none', undefined, 404, 'no task'],
  ['GET', '/api/boards/BOARD/tasks?status=done', undefined, 400, 'Choose from'],
  ['GET', '/api/boards/BOARD/tasks?limt=1', undefined, 400, 'Did you mean "limit"?'],
  ['POST', '/api/boards/BOARD/tasks', '{"title":', 400, 'not valid JSON'],
  ['POST', '/api/boards/BOARD/tasks', '{}', 400, 'needs a title'],
  ['POST', '/api/boards', '{"name":"x","repo":"relative"}', 400, 'full path'],
  ['GET', '/api/tasks/%00', undefined, 400, 'NUL'],
  ['GET', '/api/boards/BOARD/tasks?ids=%00', undefined, 400, 'NUL'],
  ['GET', '/api/boards/BOARD/tasks?cursor=999999999999999', undefined, 200, undefined],
])('%s %s %s answers %d', async (method, path, body, status, message) => {
  const muster = await (await createWorld()).open({ works: false });
  const response = await muster.api.request(path.replace('BOARD', muster.board.id), {
    method,
    body,
    headers: { authorization: 'Bearer token' },
  });
  expect([response.status, (await response.json()).error?.message]).toEqual([
    status,
    message && expect.stringContaining(message),
  ]);
});

test('over a socket, a body may be absent or streamed, and one that is too large is refused', async () => {
  const muster = await (await createWorld()).open({ works: false });
  const { url, token } = await muster.listen();
  const [parent, { id }] = [await muster.add('parent'), await muster.add('card')];
  const send = async (method: string, path: string, text?: string) => {
    const body = text && new Blob([text]).stream();
    return (
      await fetch(`${url}/api/tasks/${id}/${path}`, {
        method,
        body,
        duplex: 'half',
        headers: { authorization: `Bearer ${token}` },
      })
    ).status;
  };
  expect(await send('DELETE', `after/${parent.id}`)).toBe(200);
  expect(await send('POST', 'start')).toBe(200);
  expect(await send('POST', 'comments', '{"text":"Streamed."}')).toBe(201);
  expect(await send('POST', 'comments', ' '.repeat(33 * 2 ** 20))).toBe(413);
});

test('the client takes an address that ends in a slash, and a call with no input', async () => {
  const { url, token } = await (await (await createWorld()).open()).listen();
  expect(await new Client({ url: `${url}/`, token }).all('listBoards')).toMatchObject([{ name: 'fixture' }]);
});
