import { execSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestClock } from './support/clock.ts';
import { writeFiles } from './support/files.ts';
import { bash, call, delegate, finish, gate, never, refuse, say, verdict, write } from './support/model.ts';
import { needs } from './support/needs.ts';
import { processesWith } from './support/processes.ts';
import { createWorld } from './support/world.ts';

const FIXTURE = join(import.meta.dirname, 'support/outside-agent.js');
const ask = (path: string) => call('ask', { path, content: 'new\n' });

async function withOutsideAgent({ flags = [], acp = {}, config = {}, ...options } = {}) {
  // The stand-in keeps one conversation in its HOME, which only the sandbox makes its own.
  needs('bubblewrap');
  const world = await createWorld({
    config: { heartbeat_timeout_seconds: 1e6, ...config },
    env: { OTHER_KEY: 'made-up' },
  });
  world.env.MODEL_URL = world.model.url;
  // The last argument tells this test's processes from the others'.
  writeFiles(world.home, {
    'agents/main/agent.json': JSON.stringify({
      acp: { command: 'node', args: [FIXTURE, ...flags, `--of=${world.root}`], env: ['MODEL_URL'], ...acp },
    }),
  });
  const muster = await world.open(options);
  const start = (task = {}) => muster.submit({ tasks: [{ key: 'card', ...task }] });
  return {
    world,
    muster,
    start,
    requests: () => world.model.requestsFor('card'),
    processes: () => processesWith(`--of=${world.root}`),
  };
}

test.each([[[]], [['--plain']]])(
  'with %j, a failed check goes to the same conversation, and its calls are in the transcript',
  async (flags) => {
    const { world, muster, start, requests, processes } = await withOutsideAgent({ flags });
    world.model.on('card', [
      [say('Writing.'), write('a', 'bad')],
      finish('First.'),
      write('a', 'good'),
      finish('Mended.'),
    ]);
    await start({ checks: ['grep good a'] });
    const { card } = await muster.settled();

    expect(card).toMatchObject({
      status: 'completed',
      result: 'Mended.',
      verification: { round: 2 },
      spent: { tokens: 0, cost_usd: null },
    });
    expect(requests()[2].last).toMatch(/^The task is not complete/);
    expect(requests().map(({ body }) => body.mode)).toEqual(Array(4).fill('default'));
    expect(requests()[0].body.tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['finish', 'block', 'delegate']),
    );
    const [id] = (await muster.call('listAttempts', { id: card.id })).items[0].session_ids;
    const replies = (await muster.call('getTranscript', { id })).items.filter(({ kind }) => kind === 'reply');
    expect(
      replies
        .flatMap(({ text, calls }) => [text, ...calls.map(({ name, detail, state }) => `${name} ${detail} ${state}`)])
        .filter(Boolean),
    ).toEqual(['Writing.', 'edit a done', 'finish First. done', 'edit a done', 'finish Mended. done']);
    await expect.poll(processes).toEqual([]);
  },
);

test('it has its login and its variables and nothing else, checks have neither, and its token ends with its run', async () => {
  const { world, muster, start, requests } = await withOutsideAgent({ acp: { login: ['~/.login'] } });
  writeFiles(world.userHome, { '.login/token': 'mine\n', 'notes.txt': 'private' });
  const post = ({ url }, headers = {}) =>
    fetch(url, { method: 'POST', headers, body: '{}' }).then(
      ({ status }) => status,
      () => 'gone',
    );
  world.model.on('card', [
    bash(
      `cat ~/.login/token && touch ~/.login/refreshed; echo "key=$OTHER_KEY"; cat ${world.userHome}/notes.txt ${world.home}/config.json`,
    ),
    async ({ body }) => finish(String(await post(body.endpoint))),
  ]);
  await start({ checks: [`test ! -e ~/.login -a ! -e ${world.userHome}/.login -a -z "$MODEL_URL"`] });
  expect((await muster.settled()).card).toMatchObject({ status: 'completed', result: '401' });
  expect(requests()[1].last).toMatch(/^mine\nkey=\n.*No such file.*\n.*No such file/);
  const { endpoint } = requests()[1].body;
  expect(await post(endpoint, endpoint.headers)).toBe('gone');
});

test('a permission is an approval that holds no slot, and its answer goes to the very request', async () => {
  const { world, muster, requests } = await withOutsideAgent({ slots: 1 });
  world.model.on('card', [ask('yes'), ask('no'), (request) => (request.last.includes('note') ? finish() : never())]);
  await muster.submit({ tasks: [{ key: 'card' }, { key: 'other', run: 'true' }] });
  const first = await muster.approval();
  expect(first).toMatchObject({ tool: 'edit', text: 'yes', diff: expect.stringContaining('+new') });
  await muster.until('other', { status: 'completed' });
  await muster.call('decide', { id: first.id, body: { approve: true } });
  await expect.poll(async () => (await muster.approval()).text).toBe('no');
  await muster.call('decide', { id: (await muster.approval()).id, body: { approve: false, note: 'Not that file.' } });
  const { card } = await muster.settled();
  expect(world.filesOf(card)).toEqual(['README.md', 'yes']);
  expect(requests().at(-1).text).toMatch(/allow_once\s+reject_once\s+# A note from the person\s+Not that file/);
  expect(new Set(requests().map(({ body }) => body.pid)).size).toBe(1);
});

test('"allow" answers for the person, unless the task asks for approval', async () => {
  const { world, muster } = await withOutsideAgent({ acp: { allow: ['edit'] } });
  world.model.otherwise([ask('file')]);
  await muster.submit({ tasks: [{ key: 'free' }, { key: 'watched', approve: ['write'] }] });
  expect(await muster.settled()).toMatchObject({
    free: { status: 'completed' },
    watched: { waiting: { reason: 'approval' } },
  });
});

test.each([[[]], [['--plain']]])('with %j, an approval that outlasts a crash is not asked twice', async (flags) => {
  const { world, muster, processes, requests } = await withOutsideAgent({ flags, works: false });
  world.model.on('card', ({ last }) => (last === 'allow_once' ? finish() : ask('file')));
  const first = await world.serve();
  await first.client.call('submitPlan', { id: muster.board.id, body: { tasks: [{ key: 'card' }] } });
  const { id } = await muster.approval();
  await first.kill();
  await expect.poll(processes).toEqual([]);
  await (await world.serve()).client.call('decide', { id, body: { approve: true } });
  expect(world.fileOf(await muster.until('card', { status: 'completed' }), 'file')).toBe('new');
  expect(requests()[1].last).toMatch(/approved this call/);
  expect(requests()[1].last.includes('The conversation so far')).toBe(flags.length > 0);
});

test('cancelling ends its processes, at work or while it waits', async () => {
  const { world, muster, processes } = await withOutsideAgent();
  world.model.on('busy', [bash(`sh -c 'sleep 600' --of=${world.root}`)]);
  world.model.on('asking', [ask('file')]);
  await muster.submit({ tasks: [{ key: 'busy' }, { key: 'asking' }] });
  await muster.until('busy', { activity: { action: 'bash' } });
  await muster.approval();
  for (const key of ['busy', 'asking']) await muster.command('cancel', key);
  await expect.poll(processes).toEqual([]);
  expect(world.model.requests).toHaveLength(2);
});

test('it blocks, and goes on with a comment', async () => {
  const { world, muster, start, requests } = await withOutsideAgent();
  world.model.on('card', ({ text }) =>
    text.includes('Port 80') ? finish() : call('block', { reason: 'Which port?' }),
  );
  await start();
  await muster.until('card', { waiting: { reason: 'human', message: 'Which port?' } });
  await muster.command('comment', 'card', { text: 'Port 80.' });
  await muster.command('unblock', 'card');
  await muster.until('card', { status: 'completed' });
  expect(requests().at(-1).last).toMatch(/a person has since resumed it[\s\S]*Port 80/);
});

test('it delegates to itself on one slot, and serves as its own verifier and as a chat partner', async () => {
  const { world, muster, start, requests } = await withOutsideAgent({ slots: 1 });
  const credentials = [{ type: 'command', command: 'cat part', exit_code: 0 }];
  world.model.on('card', [
    delegate('batch', ['part']),
    bash('cat part', { atMuster: true }),
    finish('Done.', { verifiable_credentials: credentials }),
  ]);
  world.model.on('part', [write('part', 'made'), say('Made it.')]);
  world.model.verifier([verdict(true), say('That is all.')]);
  await start({ verified: true });
  const { card } = await muster.settled();
  expect([card.status, world.fileOf(card, 'part'), requests()[1].json.results[0].result]).toEqual([
    'completed',
    'made',
    'Made it.',
  ]);

  world.model.otherwise(({ turn }) => say(`Answer ${turn}`));
  for (const text of ['Hello', '/logout']) await muster.message(text);
  expect((await muster.events(undefined, 'REPLIED')).map(({ data }) => data.text)).toEqual(['Answer 0', 'Answer 1']);
  expect(world.model.requests.at(-1).last).toBe('The message:\n/logout');
});

test('a result that takes longer than an agent waits for a call reaches it as a message', async () => {
  const clock = new TestClock();
  const { world, muster, start, requests } = await withOutsideAgent({ clock });
  const slow = gate();
  world.model.on('card', [delegate('batch', ['part']), say('Waiting.')]);
  world.model.on('part', [slow.thenReply(say('Late result.'))]);
  await start();
  await world.model.asked('part');
  clock.advance(50_000);
  await world.model.asked('card', 2);
  slow.open();
  await muster.until('card', { status: 'completed' });
  expect(
    requests()
      .slice(1)
      .map(({ last }) => last),
  ).toEqual([expect.stringContaining('still waiting'), expect.stringContaining('Late result.')]);
});

test('it is stopped at the cost that it reports, at its steps, and at its time', async () => {
  const clock = new TestClock();
  const { world, muster } = await withOutsideAgent({ clock, acp: { timeout_seconds: 100 } });
  world.model.on('dear', [
    call('cost', { amount: 0.3 }),
    call('cost', { amount: 0.6 }),
    ({ last }) => (last.includes('interrupted') || last.includes('budget') ? finish() : never()),
  ]);
  world.model.on('long', () => ask('file'));
  world.model.on('slow', [bash('sleep 600')]);
  await muster.changeAgent('main', { acp: { ...(await muster.call('getAgent', { id: 'main' })).acp, allow: 'all' } });
  await muster.submit({
    tasks: [
      { key: 'dear', budget: { max_cost_usd: 0.5 } },
      { key: 'long', budget: { max_agent_iterations: 3 } },
      { key: 'slow', max_attempts: 1 },
    ],
  });
  await muster.until('dear', { error: { limit: 'max_cost_usd', used: 0.6 }, spent: { cost_usd: 0.6 } });
  await muster.until('long', { error: { limit: 'max_agent_iterations', used: 3 } });
  await muster.change('dear', { budget: { max_cost_usd: 2 } });
  await muster.until('dear', { status: 'completed', spent: { cost_usd: 0.6 } });
  await muster.until('slow', { activity: { action: 'bash' } });
  clock.advance(100_000);
  await muster.until('slow', { status: 'failed', error: { message: expect.stringContaining('more than 100 s') } });
});

test.each([
  [{ acp: { command: 'no-such-agent' } }, 'setup', /"no-such-agent" was not found/],
  [
    { acp: { command: 'sh', args: ['-c', 'echo bad flag >&2; exit 2'] } },
    'setup',
    /did not start[\s\S]*code 2.\nbad flag/,
  ],
  [{ flags: ['--logged-out'] }, 'setup', /not logged in/],
  [{}, 'rate_limit', /rate-limited: Slow down/],
])('%j blocks with %s and uses no attempt', async (options, reason, message) => {
  const { world, muster, start } = await withOutsideAgent(options);
  world.model.on('card', refuse(429, 'Slow down'));
  await start({ max_attempts: 1 });
  await muster.until('card', { waiting: { reason, message: expect.stringMatching(message) } });
});

test('one that dies in the middle of a turn goes on in the same conversation', async () => {
  const { world, muster, start, requests } = await withOutsideAgent();
  world.model.on('card', [call('die', {})]);
  await start();
  await muster.until('card', { status: 'completed', attempts: 2 });
  expect(requests()[1].last).toContain('exited with code 3');
});

test('the doctor finds an installed one, and says how to use it', async () => {
  const world = await createWorld();
  writeFiles(world.root, { 'bin/gemini': '', 'bin/claude': '' });
  execSync('chmod +x bin/*', { cwd: world.root });
  world.env.PATH = `${world.root}/bin:/usr/bin:/bin`;
  const { stdout } = await world.cli('doctor');
  expect(stdout).toMatch(
    /Claude Code is installed, and needs its adapter[\s\S]*muster agent add gemini --preset gemini/,
  );
  expect((await world.cli('agent', 'add', 'gemini', '--preset', 'gemini', '--default', '--json')).json).toMatchObject({
    is_default: true,
    cannot_start: null,
    acp: { args: ['--acp'] },
  });
});
