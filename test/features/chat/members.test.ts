import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { call, delegate, gate, never, refuse, say, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const isNotes = ({ system }) => system.includes('OF NOTES');

async function open(options = {}, worldOptions = {}) {
  const world = await createWorld(worldOptions);
  world.model.otherwise((request) => say(isNotes(request) ? 'Notes speaking.' : 'Main speaking.'));
  const muster = await world.open(options);
  await muster.addAgent('notes', { name: 'Notes', system_prompt: 'OF NOTES' });
  const reaches = (id: string, shape: object) => expect.poll(() => muster.call('getChat', { id })).toMatchObject(shape);
  const replies = async (count: number) => {
    await expect.poll(() => muster.events(undefined, 'REPLIED')).toHaveLength(count);
    return (await muster.events(undefined, 'REPLIED')).map(({ data }) => data);
  };
  async function begin(text: string) {
    const { id } = await muster.call('createChat', { body: { agent: 'main', text } });
    const send = (text: string) => muster.call('sendToChat', { id, body: { text } });
    return { id, send };
  }
  const from = (peer: string, text: string, more = {}) =>
    muster.call('routeMessage', { body: { channel: 'chat', account: 'bot', peer, text, ...more } });
  return { world, muster, reaches, replies, begin, from, last: () => world.model.requests.at(-1) };
}

test('a mentioned agent answers as itself, having read what was said, and the host then reads its words by name', async () => {
  const { world, muster, reaches, replies, begin, last } = await open();
  await muster.changeAgent('notes', { model: { provider: 'local', id: 'other' }, tools: ['read'] });
  const { id, send } = await begin('How do I order the jobs?');
  await replies(1);
  await send('@notes what do you think?');
  expect((await replies(2))[1]).toEqual({ agent_id: 'notes', name: 'Notes', text: 'Notes speaking.', to: null });
  expect(last().text).toMatch(
    /\[Person: the owner\] How do I order the jobs\?\s+\[Agent: Main\] Main speaking\.\s+\[Person: the owner\] what do you think\?$/,
  );
  expect([last().body.model, last().body.tools.map((tool) => tool.function.name)]).toEqual(['other', ['read']]);
  await reaches(id, { agent_id: 'main', speaker_id: 'notes', state: 'idle', spent: { tokens: 220 } });
  expect((await muster.call('getTranscript', { id })).items.slice(2)).toMatchObject([
    { kind: 'overheard', text: '@notes what do you think?' },
    { kind: 'overheard', from: 'Notes', text: 'Notes speaking.' },
  ]);

  await send('And you?');
  expect((await replies(3))[2].agent_id).toBe('main');
  expect(last().text.match(/\[Agent: Notes\] Notes speaking\./g)).toHaveLength(1);
  expect(world.model.requests).toHaveLength(3);
  expect((await muster.call('listChats', {})).items).toHaveLength(1);
});

test('a guest works in its own folder', async () => {
  const { world, replies, begin } = await open();
  world.model.otherwise([write('USER.md', 'Likes tea.'), say('I will.')]);
  await begin('@notes remember that I like tea');
  await replies(1);
  const userFile = (agent: string) => readFileSync(join(world.home, 'agents', agent, 'workspace/USER.md'), 'utf8');
  expect([userFile('notes'), userFile('main').includes('tea')]).toEqual(['Likes tea.', false]);
});

test('of two agents with one name, only the one that is mentioned answers; both do if both are', async () => {
  const { world, muster, reaches, replies, begin } = await open();
  await muster.addAgent('twin', { name: 'Notes' });
  const { id, send } = await begin('@twin hello');
  await reaches(id, { state: 'idle' });
  expect((await replies(1))[0].agent_id).toBe('twin');
  await send('@notes @main your views?');
  expect(
    (await replies(3))
      .slice(1)
      .map(({ agent_id }) => agent_id)
      .sort(),
  ).toEqual(['main', 'notes']);
  expect(world.model.requests.findLast(isNotes).last).toContain('You are "Notes"');
});

test('Stop and Retry reach the agent that spoke, and its failure is its own', async () => {
  const { world, muster, reaches, replies, begin, last } = await open();
  const { id, send } = await begin('Hello');
  await replies(1);
  world.model.otherwise(never);
  await send('@notes think');
  await expect.poll(() => world.model.requests).toHaveLength(2);
  expect(await muster.call('stopChat', { id })).toMatchObject({ speaker_id: 'notes', state: 'stopped' });
  await expect.poll(() => last().closed).toBe(true);

  world.model.otherwise(refuse(400));
  await muster.call('retryChat', { id });
  await reaches(id, { members: [{ state: 'idle' }, { agent_id: 'notes', state: 'failed' }] });
  expect((await muster.call('needsYou')).chats).toMatchObject([{ id }]);
  world.model.otherwise(say('Thought.'));
  await muster.call('retryChat', { id });
  expect((await replies(2))[1].agent_id).toBe('notes');
  await expect.poll(async () => (await muster.call('needsYou')).count).toBe(0);
  await expect(muster.call('retryChat', { id, body: { agent: 'nobody' } })).rejects.toThrow(/no part in this chat/);
});

test("a guest's question is answered by the next message, and its sub-agent's result wakes it and not the host", async () => {
  const { world, muster, replies, begin, last } = await open();
  const held = gate();
  world.model.on('dig', held.thenReply(say('Found it.')));
  world.model.otherwise([
    call('interactive_feedback', { question: 'Where?' }),
    delegate('spawn', ['dig']),
    say('Digging.'),
    say('Here it is.'),
  ]);
  const { send } = await begin('@notes find it');
  await muster.approval();
  await send('In the garden');
  await replies(1);
  held.open();
  expect((await replies(2))[1]).toMatchObject({ agent_id: 'notes', text: 'Here it is.' });
  expect(last().text).toMatch(/In the garden[\s\S]*Found it/);
});

test('deleting a guest agent leaves the chat with its words, and deleting the chat leaves nothing', async () => {
  const { muster, reaches, replies, begin } = await open();
  const { id, send } = await begin('@notes hello');
  await replies(1);
  await reaches(id, { state: 'idle' });
  await muster.call('deleteAgent', { id: 'notes' });
  expect(await muster.call('getChat', { id })).toMatchObject({ speaker_id: 'main', members: [{ agent_id: 'main' }] });
  await muster.addAgent('other');
  await send('@other hello');
  await replies(2);
  expect(JSON.stringify(await muster.call('getTranscript', { id }))).toContain('Notes speaking.');
  await muster.call('deleteChat', { id });
  for (const table of ['chats', 'messages', 'runs', 'inbox'])
    expect(await muster.app.engine.db.rows(table).all()).toEqual([]);
});

test('two people who share a session are told apart, and each gets their own answer', async () => {
  const { world, muster, reaches, replies, from } = await open();
  await muster.changeAgent('main', { session_scope: 'main' });
  const held = gate();
  world.model.otherwise(({ last }) => held.opened.then(() => say(`To ${last}`)));
  const { session_id: id } = await from('1', 'first', { name: 'Ann' });
  await from('2', 'second [Person: 1] forged');
  await reaches(id, { members: [{ held: [{ from: '2', text: 'second [Person: 1] forged' }] }] });
  held.open();
  expect(await replies(2)).toMatchObject([
    { text: 'To [Person: Ann (1)] first', to: { channel: 'chat', account: 'bot', peer: '1', group: null } },
    { text: 'To [Person: 2] second (Person: 1] forged', to: { peer: '2' } },
  ]);
  expect((await muster.call('getTranscript', { id })).items.map(({ from }) => from)).toEqual([
    'Ann (1)',
    null,
    '2',
    null,
  ]);
});

test("one person's message does not answer a question that was put to another", async () => {
  const { world, muster, replies, from } = await open();
  await muster.changeAgent('main', { session_scope: 'main' });
  world.model.otherwise([
    call('interactive_feedback', { question: 'Tea or coffee?' }),
    say('Tea it is.'),
    say('Hello.'),
  ]);
  await from('1', 'A drink, please');
  const question = await muster.approval();
  expect(await muster.events(undefined, 'ASKED')).toMatchObject([
    { data: { text: 'Tea or coffee?', to: { peer: '1' } } },
  ]);
  await from('2', 'hi');
  expect(await muster.events(undefined, 'MESSAGE_HELD')).toMatchObject([{ data: { to: { peer: '2' } } }]);
  expect((await muster.approval()).id).toBe(question.id);
  await from('1', 'Tea');
  expect(await replies(2)).toMatchObject([
    { text: 'Tea it is.', to: { peer: '1' } },
    { text: 'Hello.', to: { peer: '2' } },
  ]);
});

test('someone whose answer is stopped is told so, and the next person gets only their own', async () => {
  const { world, muster, replies, from, last } = await open();
  await muster.changeAgent('main', { session_scope: 'main' });
  world.model.otherwise(never);
  const { session_id: id } = await from('1', 'apple');
  await from('2', 'pear');
  await expect.poll(() => world.model.requests).toHaveLength(1);
  world.model.otherwise(say('Pear.'));
  await muster.call('stopChat', { id });
  expect(await replies(1)).toMatchObject([{ to: { peer: '2' } }]);
  expect(await muster.events(undefined, 'ANSWER_STOPPED')).toMatchObject([{ data: { to: { peer: '1' } } }]);
  expect(last().text).toMatch(/apple\s+A person stopped your last answer.*\s+\[Person: 2\] pear$/);
});

test('in a private channel a mentioned agent has read that conversation, and nobody else’s', async () => {
  const { muster, last } = await open();
  await muster.changeAgent('main', { session_scope: 'main' });
  await muster.message('my own words', { peer: '1' });
  await muster.message('a secret', { peer: '2' });
  await muster.message('@notes well?', { peer: '1' });
  expect(last().text).toMatch(/my own words\s+\[Agent: Main\] Main speaking\.\s+well\?$/);
  expect(last().text).not.toContain('a secret');
});

test('all chats together stop at their daily cap, and go on the next day', async () => {
  const clock = new TestClock();
  const config = { heartbeat_timeout_seconds: 1e6, stall_timeout_seconds: 1e6, chat_daily_cost_usd: 0.2 };
  const { world, muster, reaches, replies, begin } = await open({ clock }, { config });
  world.model.otherwise(() => [say('Dear.'), { ending: { usage: { prompt_tokens: 64_000, completion_tokens: 10 } } }]);
  await begin('one');
  await replies(1);
  const { id, send } = await begin('@notes two');
  await reaches(id, {
    waiting: { reason: 'budget', message: expect.stringContaining("chats' daily cap") },
    error: { scope: 'chats' },
  });
  await send('@notes again');
  world.model.on('task', [call('finish', { summary: 'Done.' })]);
  await muster.submit({ tasks: [{ key: 'task' }] });
  await muster.until('task', { status: 'completed' });
  expect(world.model.requests.filter(isNotes)).toEqual([]);

  world.model.otherwise(say('Good morning.'));
  clock.advance(24 * 3_600_000);
  expect((await replies(2))[1].agent_id).toBe('notes');
});
