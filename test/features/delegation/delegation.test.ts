import { expect, test } from 'vitest';
import { bash, call, delegate, finish, gate, never, refuse, say, verdict, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const card = (fields = {}) => ({ tasks: [{ key: 'card', ...fields }] });
const statuses = ({ results }) => results.map(({ key, status }) => `${key} ${status}`);
const toolsOf = (request) => request.body.tools.map((tool) => tool.function.name);

test('spawn: the parent goes on working, and does not complete until it has read the result', async () => {
  const world = await createWorld();
  const child = gate();
  world.model.on('card', [
    delegate('spawn', ['side']),
    [write('own.txt', 'own'), finish('Early.')],
    finish('With it.'),
  ]);
  world.model.on('side', [child.thenReply(write('side.txt', 'side')), say('SIDE DONE')]);
  const muster = await world.open();
  await muster.submit(card({ checks: ['test -f side.txt'] }));
  await world.model.asked('card', 2);
  expect(world.model.requestsFor('card')[1].json).toMatchObject({ still_running: true, results: [{ key: 'side' }] });
  await expect.poll(() => muster.events('card', 'RUN_PARKED')).toHaveLength(1);
  expect((await muster.task('card')).status).toBe('running');

  child.open();
  const { card: done } = await muster.settled();
  expect(done).toMatchObject({
    status: 'completed',
    result: 'With it.',
    spent: { tokens: 550 },
    verification: { round: 1 },
  });
  expect(world.model.requestsFor('card')[2].last).toContain('SIDE DONE');
  expect(world.filesOf(done)).toEqual(['README.md', 'own.txt', 'side.txt']);
  expect((await muster.subAgents('card')).side).toMatchObject({
    status: 'completed',
    files: ['side.txt'],
    spent: { tokens: 220 },
  });
});

test("chain: each has the last one's result and files, and a failure stops the rest", async () => {
  const world = await createWorld();
  world.model.on('card', [delegate('chain', ['a', 'b', 'c', 'd'])]);
  world.model.on('a', [write('n.txt', 'one\n'), say('A SAID')]);
  world.model.on('b', [bash('echo two >> n.txt'), say('B SAID')]);
  world.model.on('c', [write('half.txt', ''), refuse(400)]);
  const tasks = await world.run(card());
  expect(world.model.requestsFor('b')[0].brief).toContain('A SAID');
  expect(world.model.requestsFor('d')).toEqual([]);
  const { json } = world.model.requestsFor('card')[1];
  expect(statuses(json)).toEqual(['a completed', 'b completed', 'c failed', 'd skipped']);
  expect(json.results[2].error.code).toBe('model_refused');
  expect(world.fileOf(tasks.card, 'n.txt')).toBe('one\ntwo');
  expect(world.filesOf(tasks.card)).not.toContain('half.txt');
});

test('batch: they work at once, and the results come in the order asked, beside a failure', async () => {
  const world = await createWorld();
  const last = gate();
  world.model.on('card', [delegate('batch', ['slow', 'broken', 'quick'])]);
  world.model.on('slow', [last.thenReply(say('SLOW'))]);
  world.model.on('broken', refuse(400));
  world.model.on('quick', [say('QUICK')]);
  const muster = await world.open();
  await muster.submit(card());
  await expect
    .poll(() => muster.subAgents('card'))
    .toMatchObject({ slow: { status: 'running' }, quick: { status: 'completed' } });
  last.open();
  await muster.settled();
  expect(world.model.requestsFor('card')).toHaveLength(2);
  expect(world.model.requestsFor('card')[1].json).toMatchObject({
    still_running: false,
    results: [{ result: 'SLOW', completed_at: expect.any(String) }, { status: 'failed' }, { result: 'QUICK' }],
  });
});

test("dag: a node gets all its parents' work and settles their conflict, and a failed node skips its descendants", async () => {
  const world = await createWorld();
  const node = (key: string, ...after: string[]) => ({ key, prompt: key, after });
  world.model.on('card', [
    delegate('dag', [node('x', 'y'), node('y', 'x')]),
    delegate('batch', [node('x'), node('y', 'x')]),
    delegate('dag', [node('join', 'a', 'b'), node('a'), node('b'), node('bad'), node('late', 'bad', 'a')]),
  ]);
  for (const name of ['a', 'b'])
    world.model.on(name, [[write(name, name), write('both', `${name}\n`)], say(`${name} SAID`)]);
  world.model.on('join', [bash('cat a b > both'), say('Joined.')]);
  world.model.on('bad', refuse(400));
  const tasks = await world.run(card());
  const [, cycle, misplaced, done] = world.model.requestsFor('card');
  expect(cycle.last).toContain('cycle: x → y → x');
  expect(misplaced.last).toContain('Use "dag"');
  expect(world.model.requestsFor('join')[0].brief).toMatch(/merge conflict[\s\S]*a SAID[\s\S]*b SAID/);
  expect(statuses(done.json)).toEqual(['join completed', 'a completed', 'b completed', 'bad failed', 'late skipped']);
  expect(done.last).not.toContain('conflicts');
  expect(['x', 'y', 'late'].flatMap(world.model.requestsFor)).toEqual([]);
  expect(world.fileOf(tasks.card, 'both')).toBe('ab');
});

test('verified: prose and a refusal go back with feedback, and work that never passes is not merged', async () => {
  const world = await createWorld();
  const cite = finish('Made.', { verifiable_credentials: [{ type: 'command', command: 'touch made', exit_code: 0 }] });
  world.model.on('card', [delegate('verified', [{ prompt: 'honest', checks: ['test -f made'] }, 'liar'])]);
  world.model.on('honest', [bash('touch made'), say('PASS'), cite, cite]);
  world.model.on('liar', ({ turn }) => (turn === 0 ? write('lie', '') : cite));
  world.model.verifier(() => verdict(world.model.verifierRequests().length > 1, 'NOT YET'));
  const tasks = await world.run(card());
  const honest = world.model.requestsFor('honest');
  expect([honest[2].last, honest[3].last]).toEqual([
    expect.stringContaining('No verifiable credentials'),
    expect.stringContaining('NOT YET'),
  ]);
  expect(world.model.verifierRequests()).toHaveLength(2);
  expect(world.model.requestsFor('card')[1].json.results).toMatchObject([
    { status: 'completed', checked: { passed: true } },
    { status: 'failed', error: { code: 'checks_failed' } },
  ]);
  expect(world.filesOf(tasks.card)).toEqual(['README.md', 'made']);
});

test('swarm: a member splits without waiting, repeats are dropped, findings spread, and the parent gets all', async () => {
  const world = await createWorld();
  const [scout, deep] = [gate(), gate()];
  const split = (...prompts: string[]) => call('split', { tasks: prompts.map((prompt) => ({ prompt })) });
  world.model.on('card', [delegate('swarm', ['scout', 'other'])]);
  world.model.on('other', [say('OTHER FOUND')]);
  world.model.on('scout', [
    scout.thenReply(split('deep', ' OTHER. ', 'Deep')),
    split('1', '2', '3', '4', '5'),
    say('SCOUT FOUND'),
  ]);
  world.model.on('deep', [deep.thenReply(write('deep.txt', '')), say('DEEP FOUND')]);
  const muster = await world.open();
  await muster.submit(card({ budget: { max_spawn_depth: 1 } }));
  await expect.poll(() => muster.subAgents('card')).toMatchObject({ other: { status: 'completed' } });
  scout.open();
  await expect.poll(() => muster.subAgents('card')).toMatchObject({ scout: { status: 'completed' } });
  const [, first, second] = world.model.requestsFor('scout');
  expect(first.json).toMatchObject({ added: [{}], dropped_as_repeats: ['OTHER.', 'Deep'] });
  expect(second.json).toMatchObject({ limit: 'max_children_per_agent', allowed: 5, used: 1 });
  expect(world.model.requestsFor('card')).toHaveLength(1);

  deep.open();
  const tasks = await muster.settled();
  expect(
    world.model
      .requestsFor('deep')[1]
      .text.match(/\w+ FOUND/g)
      .sort(),
  ).toEqual(['OTHER FOUND', 'SCOUT FOUND']);
  expect(world.model.requestsFor('card')[1].json.results.map(({ result }) => result)).toEqual([
    'SCOUT FOUND',
    'OTHER FOUND',
    'DEEP FOUND',
  ]);
  expect(toolsOf(world.model.requestsFor('card')[0])).not.toContain('split');
  expect(world.filesOf(tasks.card)).toContain('deep.txt');
});

test('depth three works on one slot, and the fourth level is refused', async () => {
  const world = await createWorld();
  const levels = ['card', 'one', 'two', 'three', 'four'];
  for (const [depth, name] of levels.entries())
    world.model.on(name, [delegate('batch', [levels[depth + 1]]), name === 'three' ? write('deep', '') : finish()]);
  const muster = await world.open({ slots: 1 });
  await muster.submit(card());
  const tasks = await muster.settled();
  expect(world.filesOf(tasks.card)).toContain('deep');
  expect(world.model.requestsFor('three')[1].json).toMatchObject({
    code: 'budget_exhausted',
    limit: 'max_spawn_depth',
    allowed: 3,
    used: 3,
  });
  expect(world.model.requestsFor('four')).toEqual([]);
  expect((await muster.events('card', 'STATUS_CHANGED')).map(({ data }) => data.to)).toEqual([
    'ready',
    'running',
    'completed',
  ]);
});

test('a graph is admitted whole or not at all, under the limits of the board, the agent and the task', async () => {
  const world = await createWorld();
  const muster = await world.open();
  await muster.call('changeBoard', {
    id: muster.board.id,
    body: { budget: { max_descendants: 1, max_children_per_agent: 1 } },
  });
  await muster.changeAgent('main', { budget: { max_descendants: 3, max_children_per_agent: 2 } });
  world.model.on('card', [
    delegate('batch', ['a', 'b', 'c', 'd']),
    delegate('batch', [{ prompt: 'a', budget: { max_descendants: 0 } }, 'b']),
  ]);
  world.model.on('a', [delegate('batch', ['below'])]);
  await muster.submit(card({ budget: { max_children_per_agent: 4 } }));
  expect((await muster.settled()).card.limits).toMatchObject({
    max_descendants: 3,
    max_children_per_agent: 4,
    max_spawn_depth: 3,
  });
  expect(world.model.requestsFor('card')[1].json).toMatchObject({ limit: 'max_descendants', allowed: 3, used: 0 });
  expect(world.model.requestsFor('a')[1].json).toMatchObject({ limit: 'max_descendants', allowed: 0 });
  expect(['c', 'd', 'below'].flatMap(world.model.requestsFor)).toEqual([]);
});

test('a sub-agent cannot reach a person, and gets around no approval', async () => {
  const world = await createWorld();
  world.model.on('card', [delegate('batch', [{ prompt: 'kid', key: 'kid', agent: 'Aide', checks: ['true'] }])]);
  world.model.on('kid', [
    [call('interactive_feedback', { question: 'May I?' }), call('send_message', { text: 'Hi' })],
    bash('touch ran'),
  ]);
  const muster = await world.open();
  await muster.addAgent('aide', { system_prompt: 'AIDE PROMPT' });
  await muster.submit(card({ approve: ['bash'] }));
  const forChecks = await muster.approval();
  expect(forChecks).toMatchObject({ tool: 'delegate', actor: null });
  await muster.call('decide', { id: forChecks.id, body: { approve: true } });

  const forBash = await muster.approval();
  expect(forBash).toMatchObject({ tool: 'bash', actor: 'kid', agent_id: 'aide' });
  expect((await muster.settled()).card.waiting.reason).toBe('approval');
  const [first, second] = world.model.requestsFor('kid');
  expect(first.system).toContain('AIDE PROMPT');
  expect(toolsOf(first).join()).not.toMatch(/interactive_feedback|send_message|block/);
  expect(second.results).toEqual([
    expect.stringContaining('There is no tool'),
    expect.stringContaining('There is no tool'),
  ]);
  await muster.call('decide', { id: forBash.id, body: { approve: true } });
  expect(world.filesOf(await muster.until('card', { status: 'completed' }))).toContain('ran');
});

test('the parent lists, messages, waits for, cancels and resumes its sub-agents', async () => {
  const world = await createWorld();
  const held = gate();
  const manage = (action: string, more = {}) => call('sub_agents', { action, ...more });
  world.model.on('card', [
    delegate('spawn', ['a', 'b']),
    async () => {
      await Promise.all([world.model.asked('a'), world.model.asked('b')]);
      return [
        manage('list'),
        manage('message', { ids: 'a', text: 'ALSO THIS' }),
        manage('cancel', { ids: ['b'] }),
        manage('cancel', { ids: ['c'] }),
      ];
    },
    () => held.open() ?? manage('wait'),
    [manage('resume', { ids: ['a'], text: 'ONCE MORE' }), manage('wait', { ids: ['a'] })],
  ]);
  world.model.on('a', [held.thenReply(write('a.txt', '1\n')), say('FIRST'), bash('echo 2 >> a.txt'), say('SECOND')]);
  world.model.on('b', never);
  const tasks = await world.run(card());
  const [, , acted, waited, resumed] = world.model.requestsFor('card');
  expect(acted.json.sub_agents).toMatchObject([{ key: 'a', status: 'running', progress: { steps: 0 } }, { key: 'b' }]);
  expect(acted.results[3]).toContain('You have no sub-agent "c"');
  expect(world.model.requestsFor('a')[1].last).toMatch(/from the agent that you work for\s+ALSO THIS/);
  expect(world.model.requestsFor('b')).toMatchObject([{ closed: true }]);
  expect(waited.json.results).toMatchObject([{ result: 'FIRST' }]);
  expect(resumed.text.match(/FIRST|SECOND/g)).toEqual(['FIRST', 'SECOND']);
  expect(world.fileOf(tasks.card, 'a.txt')).toBe('1\n2');
});

test('the roster is in the prompt, and a change of it is appended', async () => {
  const world = await createWorld();
  const muster = await world.open();
  await muster.addAgent('notes', { name: 'Scribe', description: 'TAKES NOTES', allow_discovery: true });
  await muster.addAgent('hidden', { description: 'WAS HIDDEN' });
  world.model.otherwise(say('Hello.'));
  await muster.message('one');
  await muster.changeAgent('hidden', { allow_discovery: true });
  for (const text of ['two', 'three']) await muster.message(text);
  const [first, , third] = world.model.requests;
  expect(first.system).toMatch(/swarm:[\s\S]*"Scribe": TAKES NOTES/);
  expect(third.system).toBe(first.system);
  expect([first, third].map(({ text }) => text.match(/WAS HIDDEN/g)?.length)).toEqual([undefined, 1]);
});

test('several calls of delegate in one reply work at the same time', async () => {
  const world = await createWorld();
  const second = gate();
  world.model.on('card', [[delegate('batch', [{ prompt: 'one', key: '' }]), delegate('batch', ['two'])]]);
  world.model.on('one', [second.thenReply(say('One.'))]);
  world.model.on('two', () => {
    second.open();
    return say('Two.');
  });
  await world.run({ tasks: [{ key: 'card' }] });
  expect(world.model.requestsFor('card')[1].results.map((text) => JSON.parse(text).results[0].result)).toEqual([
    'One.',
    'Two.',
  ]);
});

test('under a cap in dollars, an agent whose model has no price is refused to the parent', async () => {
  const world = await createWorld();
  const muster = await world.open();
  await muster.addAgent('odd', { model: { provider: 'local', id: 'unpriced' } });
  world.model.on('card', [delegate('batch', [{ prompt: 'x', agent: 'odd' }])]);
  await muster.submit({ tasks: [{ key: 'card', budget: { max_cost_usd: 5 } }] });
  expect((await muster.settled()).card.status).toBe('completed');
  expect(world.model.requestsFor('card')[1].last).toMatch(/No sub-agent was started.*no known price/);
});
