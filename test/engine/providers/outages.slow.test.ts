import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { writeFiles } from '../../support/files.ts';
import { bash, call, finish, gate, refuse, say, startModel, write } from '../../support/model.ts';
import { ahead, reach, waitOut } from '../../support/night.ts';
import { createWorld } from '../../support/world.ts';

const once = (key: string, more = {}) => ({ key, max_attempts: 1, ...more });
const seconds = (...list: number[]) => list.map((each) => each * 1000);

async function night(options = {}) {
  const world = await createWorld(options);
  const clock = new TestClock();
  const muster = await world.open({ clock });
  // A change of the settings ends a wait, so it is taken in at once and not a moment later.
  await muster.applySettings();
  const waits = async (key: string, count: number, reason?: string) => {
    const delays = [];
    while (delays.length < count) delays.push(await waitOut(muster, clock, key, reason));
    return delays;
  };
  const until = (key: string, shape: object) => reach(muster, clock, key, shape);
  const transcript = async (key: string) =>
    (await muster.call('getTranscript', { id: (await muster.events(key, 'RUN_QUEUED')).at(-1).session_id })).items;
  return { world, model: world.model, clock, muster, waits, until, transcript };
}

test('a provider that has answered and then refuses connections is waited for, across a restart too', async () => {
  const { world, model, clock, muster } = await night();
  await muster.submit({ tasks: [once('first')] });
  await muster.settled();
  await muster.close();
  model.goDown();

  const again = await world.open({ clock });
  await again.submit({ name: 'later', tasks: [once('card')] });
  const { waiting } = await reach(again, clock, 'card', { waiting: { reason: 'outage' } });
  expect(waiting).toMatchObject({
    since: new Date(clock.now()).toISOString(),
    message: expect.stringMatching(/Cannot reach "local"/),
  });
  const delays = [];
  while (delays.length < 11) delays.push(await waitOut(again, clock, 'card'));
  expect(delays).toEqual(seconds(1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300));
  await reach(again, clock, 'card', { waiting: { since: waiting.since, until: ahead(clock) }, diagnostics: [] });
  expect((await again.call('status')).pauses).toMatchObject([{ reason: 'outage', since: waiting.since }]);

  await model.comeUp();
  await waitOut(again, clock, 'card');
  await again.until('card', { status: 'completed', attempts: 1 });
  expect((await again.call('status')).pauses).toEqual([]);
});

test('an address that never answered says so at once, though its provider had another that did', async () => {
  const { world, muster, until } = await night();
  await muster.submit({ tasks: [once('first')] });
  await muster.settled();
  const wrong = await startModel();
  wrong.goDown();
  world.configure({ providers: { local: wrong.provider() } });
  await muster.submit({ name: 'later', tasks: [once('card')] });
  await until('card', { waiting: { reason: 'setup', until: null, message: expect.stringContaining(wrong.url) } });
});

test('a login page in place of a model that has answered is an outage, and a model that never existed is none', async () => {
  const { model, muster, waits, until } = await night();
  await muster.submit({ tasks: [once('first')] });
  await muster.settled();
  model.on('typo', refuse(404, 'No such model'));
  await muster.submit({ name: 'typo', tasks: [once('typo', { model: 'local/bog' })] });
  await until('typo', { waiting: { reason: 'setup' } });

  model.otherwise(({ response }) => void response.writeHead(200, { 'content-type': 'text/html' }).end('Log in'));
  await muster.submit({ name: 'later', tasks: [once('card')] });
  await until('card', { waiting: { reason: 'outage' } });
  model.otherwise(finish());
  await waits('card', 1);
  await until('card', { status: 'completed', attempts: 1 });
});

test('one probe goes at a time, the other cards lie still, and all go on when it is answered', async () => {
  const { model, clock, muster, waits, until } = await night({ config: { slots: 1 } });
  model.otherwise(refuse(502, 'Bad Gateway'));
  await muster.submit({ tasks: ['a', 'b', 'c'].map((key) => once(key)) });
  await until('c', { waiting: { reason: 'outage' } });
  const [sent, changes] = [model.requests.length, await muster.events('c', 'STATUS_CHANGED')];
  await waits('a', 4);
  await until('a', { waiting: { until: ahead(clock) } });
  expect(model.requests.slice(sent).map(({ title }) => title)).toEqual(['a', 'a', 'a', 'a']);
  expect((await muster.task('c')).waiting).toEqual((await muster.task('a')).waiting);
  expect(await muster.events('c', 'STATUS_CHANGED')).toEqual(changes);

  model.otherwise(finish());
  await waits('a', 1);
  for (const key of ['a', 'b', 'c']) await until(key, { status: 'completed', attempts: 1 });
});

test('while a probe is under way no other request goes, and another takes over from one that is cancelled', async () => {
  const { model, clock, muster, until } = await night();
  model.otherwise(refuse(500));
  await muster.submit({ tasks: ['a', 'b'].map((key) => once(key)) });
  for (const key of ['a', 'b']) await until(key, { waiting: { reason: 'outage' } });
  model.otherwise(gate().thenReply(finish()));
  const sent = model.requests.length;
  await muster.call('resumeProvider', { name: 'local' });
  await expect.poll(() => model.requests.length).toBe(sent + 1);
  const prober = model.requests.at(-1).title;
  const other = prober === 'a' ? 'b' : 'a';
  await until(other, { waiting: { reason: 'outage', until: ahead(clock) } });
  expect(model.requests).toHaveLength(sent + 1);

  model.otherwise(finish());
  await muster.command('cancel', prober);
  clock.advance(120_000);
  await until(other, { status: 'completed', attempts: 1 });
});

test('an overload doubles up to the long pause, and does not jump there', async () => {
  const { model, muster, waits } = await night();
  model.otherwise(refuse(529, 'Overloaded'));
  await muster.submit({ tasks: [once('card')] });
  expect(await waits('card', 13, 'rate_limit')).toEqual(seconds(0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 900, 900));
});

test('a machine that slept through an outage starts again from a second', async () => {
  const { model, clock, muster, waits, until } = await night();
  model.otherwise(refuse(502));
  await muster.submit({ tasks: [once('card')] });
  await waits('card', 6);
  await until('card', { waiting: { until: ahead(clock) } });
  clock.advance(8 * 3_600_000);
  expect(await waits('card', 2)).toEqual(seconds(1, 2));
});

test('a long outage is probed with a short request, which also shows up a conversation that the server cannot take', async () => {
  const { model, muster, waits, until, transcript } = await night();
  let isDown = true;
  model.otherwise(() => (isDown ? refuse(500) : say('OK')));
  model.on('card', (request) =>
    request.text.includes('plain log')
      ? finish('Mended.')
      : request.turn
        ? refuse(500, 'Template error')
        : bash('true'),
  );
  await muster.submit({ tasks: [once('card')] });
  await waits('card', 12);
  await until('card', { waiting: { reason: 'outage' } });
  expect(model.requests.slice(-3).map(({ isProbe }) => isProbe)).toEqual([true, true, true]);

  isDown = false;
  await waits('card', 5);
  await until('card', { status: 'completed', result: 'Mended.', attempts: 1 });
  expect((await transcript('card')).some(({ text }) => text.includes('plain log'))).toBe(true);
});

async function withFallback(options = {}) {
  const it = await night(options);
  const spare = await startModel();
  it.world.configure({ providers: { local: it.model.provider(), spare: spare.provider() } });
  await it.muster.applySettings();
  it.model.otherwise(refuse(502));
  return { ...it, spare };
}

test('a fallback takes over after two minutes, says so, and hands back when the model answers again', async () => {
  const { model, spare, clock, muster, waits, until, transcript } = await withFallback();
  spare.on('card', [
    write('a.txt', ''),
    () => {
      model.otherwise(finish('By its own model.'));
      clock.advance(100_000);
      return write('b.txt', '');
    },
  ]);
  await muster.submit({ tasks: [once('card', { fallback_models: ['spare/big'] })] });
  const delays = await waits('card', 6);
  expect(spare.requests).toEqual([]);
  delays.push(...(await waits('card', 1)));
  expect(delays.reduce((sum, delay) => sum + delay)).toBe(120_000);

  await until('card', { status: 'completed', result: 'By its own model.', attempts: 1 });
  const said = (await transcript('card')).slice(1).map(({ model, text }) => model ?? text);
  expect(said).toEqual([expect.stringContaining('spare/big takes over'), 'spare/big', 'spare/big', 'local/big']);
  expect(await muster.events('card', 'FELL_BACK')).toMatchObject([
    { data: { model: 'spare/big', instead_of: 'local/big' } },
  ]);
});

test.each([
  ['config.json', {}, {}, 'big'],
  ['the agent, before config.json', { fallback_models: ['spare/other'] }, {}, 'other'],
  ['the task, before the agent', { fallback_models: ['spare/other'] }, { fallback_models: 'spare/own' }, 'own'],
])('the fallback may come from %s', async (_, agent, task, id) => {
  const { world, spare, muster, waits, until } = await withFallback();
  world.configure({ fallback_models: ['spare/big'] });
  await muster.addAgent('coder', agent);
  await muster.applySettings();
  await muster.submit({ tasks: [once('card', { agent: 'coder', ...task })] });
  await waits('card', 7);
  await until('card', { status: 'completed' });
  expect(spare.requests.map(({ body }) => body.model)).toEqual([id]);
});

test('a fallback at the same provider takes over from a model that is overloaded', async () => {
  const { model, muster, waits, until } = await night();
  const steps = [write('a.txt', ''), write('b.txt', ''), finish()];
  model.otherwise(({ body, turn }) =>
    body.model === 'big' ? refuse(529, 'Busy', { 'retry-after': '900' }) : steps[turn],
  );
  await muster.submit({ tasks: [once('card', { fallback_models: ['local/small'] })] });
  expect(await waits('card', 1, 'rate_limit')).toEqual([120_000]);
  await until('card', { status: 'completed', attempts: 1 });
  expect(model.requests.map(({ body }) => body.model)).toEqual(['big', 'small', 'small', 'small']);
});

test('a fallback spends under the same cap, and one that cannot be used is passed over and calls no person', async () => {
  const { model, spare, clock, muster, waits, until } = await withFallback();
  spare.otherwise(({ body }) => (body.model === 'big' ? refuse(404, 'No such model') : finish()));
  const fallback_models = ['anthropic/claude-sonnet-5-5', 'spare/unpriced', 'spare/big'];
  const { warnings } = await muster.submit({ tasks: [once('card', { fallback_models, budget: { max_cost_usd: 1 } })] });
  expect(warnings).toEqual([
    expect.stringMatching(/anthropic\/claude-sonnet-5-5 could not take over.*ANTHROPIC_API_KEY/),
  ]);
  await waits('card', 7);
  const { waiting } = await until('card', { waiting: { reason: 'outage', until: ahead(clock) } });
  expect(waiting.message).toMatch(/ANTHROPIC_API_KEY.*spare\/unpriced has no known price.*No such model/s);

  const costly = { ending: { usage: { prompt_tokens: 400_000, completion_tokens: 10 } } };
  spare.otherwise(() => [write('a.txt', ''), costly]);
  await waits('card', 1);
  await until('card', { waiting: { reason: 'budget' }, spent: { cost_usd: 1.20015 } });
  expect(model.requests.every(({ turn }) => turn === 0)).toBe(true);
});

test('a fallback that is too dear for the cap is passed over', async () => {
  const { world, model, spare, muster, waits, until } = await withFallback();
  const dear = spare.provider({ price: { input: 1000, output: 5000 } });
  world.configure({ providers: { local: model.provider(), spare: spare.provider(), dear } });
  await muster.applySettings();
  await muster.submit({
    tasks: [once('card', { fallback_models: ['dear/big', 'spare/big'], budget: { max_cost_usd: 0.25 } })],
  });
  await waits('card', 7);
  await until('card', { status: 'completed', attempts: 1 });
  expect(await muster.events('card', 'FELL_BACK')).toMatchObject([{ data: { model: 'spare/big' } }]);
});

test('a model that has answered only the connection test is waited for', async () => {
  const world = await createWorld();
  world.model.otherwise([call('read', { path: 'word.txt' }), say('lantern')]);
  const muster = await world.open();
  expect(await muster.call('testProvider', { name: 'local', body: { model: 'big' } })).toMatchObject({ ok: true });
  world.model.otherwise(() => refuse(404, 'No such model'));
  await muster.submit({ tasks: [once('card')] });
  await muster.until('card', { waiting: { reason: 'outage' } });
});

test('a refused conversation is sent again as plain text, and is left as it was if that does not help', async () => {
  const { model, muster, until, transcript } = await night();
  const hasCalls = ({ messages }) => messages.some(({ tool_calls }) => tool_calls?.[0].function.name === 'bash');
  model.on('mended', (request) => {
    if (hasCalls(request)) return refuse(400, 'Invalid signature in thinking block');
    return request.text.includes('marker-42') ? finish() : bash('echo marker-$((40 + 2)) | tee a.txt');
  });
  model.otherwise((request) =>
    request.text.includes('echo second') || hasCalls(request) ? refuse(400, 'Unknown parameter') : bash('echo second'),
  );
  await muster.submit({ tasks: [once('mended', { checks: ['test -f a.txt'] }), once('hopeless')] });
  await until('mended', { status: 'completed', attempts: 1 });
  await until('hopeless', { error: { code: 'model_refused', message: expect.stringContaining('Unknown parameter') } });
  expect(await muster.events('hopeless', 'COMPACTED')).toEqual([]);
  expect(await transcript('hopeless')).toHaveLength(2);
});

test('a text that a provider will not take does not end a chat', async () => {
  const { model, muster } = await night();
  const poison = `printf '%0400d' 0; printf 'POIS%s' ON; printf '%0400d' 0`;
  model.otherwise((request) =>
    request.text.includes('POISON')
      ? refuse(400, 'Invalid text')
      : request.text.includes('printf')
        ? say('Here.')
        : bash(poison),
  );
  const { session_id: id } = await muster.message('Hello');
  await muster.message('And again');
  expect(await muster.call('getChat', { id })).toMatchObject({ state: 'idle' });
  expect(await muster.events(undefined, 'REPLIED')).toHaveLength(2);
});

async function withSwitch(files = {}) {
  const it = await night({ files: { 'README.md': 'Packages come from registry.example.com.\n', ...files } });
  const folder = join(it.world.root, 'switch');
  writeFiles(folder, {});
  it.world.configure({ commands: { read_paths: [folder] } });
  await it.muster.applySettings();
  const flag = join(folder, 'up');
  return {
    ...it,
    mend: () => writeFileSync(flag, ''),
    unlessMended: (text: string) => `test -f ${flag} || { echo '${text}'; exit 1; }`,
  };
}

test('a set-up that fails on the network is waited for, and costs no attempt', async () => {
  const { clock, muster, waits, until, mend, unlessMended } = await withSwitch();
  const setup = unlessMended('npm error request to https://registry.example.com/a failed, reason: ECONNRESET');
  await muster.submit({ setup, tasks: [once('card', { run: 'touch a.txt', checks: ['true'] })] });
  expect(await waits('card', 10)).toEqual(seconds(1, 2, 4, 8, 16, 32, 64, 128, 256, 300));
  await until('card', {
    waiting: { until: ahead(clock), since: '2030-01-01T00:00:00.000Z', message: expect.stringMatching(/ECONNRESET/) },
  });
  mend();
  await muster.command('unblock', 'card');
  await until('card', { status: 'completed', attempts: 1 });
});

test('a host that the work itself has brought in is no outage, and nor is any with the network off', async () => {
  const { world, muster, until } = await withSwitch();
  const setup = 'if test -f hosts; then echo "getaddrinfo ENOTFOUND $(cat hosts)"; exit 1; fi';
  const task = (key: string, host: string) => once(key, { run: `echo ${host} > hosts`, checks: ['true'] });
  await muster.submit({ setup, tasks: [task('new', 'typo.example.com'), task('known', 'registry.example.com')] });
  await until('new', { status: 'failed' });
  await until('known', { waiting: { reason: 'outage' } });
  world.configure({ commands: { network: false } });
  await muster.applySettings();
  await until('known', { status: 'failed' });
});

test('a command that could not fork is run again, but not for ever', async () => {
  const { muster, waits, until, mend, unlessMended } = await withSwitch();
  const sign = 'bash: fork: retry: Resource temporarily unavailable';
  await muster.submit({ tasks: [once('hog', { run: `echo '${sign}'; exit 1` })] });
  await waits('hog', 9);
  await until('hog', { status: 'failed', error: { code: 'command_failed' } });

  await muster.submit({
    name: 'later',
    tasks: [once('card', { checks: [unlessMended(sign)], max_verification_rounds: 1 })],
  });
  await until('card', { waiting: { reason: 'outage', message: expect.stringMatching(/out of processes/) } });
  mend();
  await waits('card', 1);
  await until('card', { status: 'completed', attempts: 1, verification: { passed: true } });
});

test('a reply that is cut off with its connection is an outage, and no fault of the address', async () => {
  const head = 'HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\ntransfer-encoding: chunked';
  const server = createServer((socket) =>
    socket.once('data', () => socket.end(`${head}\r\n\r\n3\r\n:\n\n\r\n`)).on('error', () => {}),
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  const providers = { local: { base_url: `http://127.0.0.1:${server.address().port}/v1` } };
  const muster = await (await createWorld({ config: { providers } })).open();
  await muster.submit({ tasks: [once('card')] });
  const { waiting } = await muster.until('card', { waiting: { reason: 'outage' } });
  expect(waiting.message).not.toContain('certificate');
});
