import { expect, test } from 'vitest';
import { FIRST_ADMIN } from '../../../src/contract/user.ts';
import { dime, meter } from '../../support/billing.ts';
import { TestClock } from '../../support/clock.ts';
import { writeFiles } from '../../support/files.ts';
import { bash, call, finish, gate, say } from '../../support/model.ts';
import { openWithoutProof } from '../../support/projects.ts';
import { join } from '../../support/team.ts';

async function team(options = {}) {
  const project = await openWithoutProof(options);
  const { muster } = project;
  const submit = async (person, tasks: object[], more = {}) =>
    (await person.call('submitPlan', { id: muster.board.id, body: { tasks, ...more } })).items;
  return { ...project, submit, ada: await join(muster, 'ada'), bo: await join(muster, '=bo') };
}

const named = ({ id, name }) => ({ id, name });

test('each act names its person, a second person lands, and the audit log has it all', async () => {
  const { world, muster, ada, bo, submit, rest, filesOn } = await team({ board: { second_person: true } });
  world.model.on('card', [bash('echo a > a'), finish()]);
  const [{ id }] = await submit(ada, [{ key: 'card', approve: ['bash'] }], { land: 'auto' });
  const asked = await muster.approval();
  expect([
    await ada.call('needsYou'),
    await bo.call('needsYou'),
    await bo.call('needsYou', { query: { everyone: true } }),
  ]).toMatchObject([
    { count: 1, others: 0 },
    { count: 0, others: 1, approvals: [] },
    { count: 1, approvals: [{ id: asked.id }] },
  ]);
  await bo.call('comment', { id, body: { text: '=HYPERLINK("x"), 好' } });
  expect(await bo.call('decide', { id: asked.id, body: { approve: true } })).toMatchObject({ decided_by: named(bo) });
  expect(await muster.until('card', { status: 'completed' })).toMatchObject({
    landed: false,
    author: named(ada),
    owner: named(ada),
    landing: { mode: 'review' },
  });

  const line = { path: 'a', line: 1, code: 'a', above: null, below: null, is_unique: true, text: 'Hm.' };
  await ada.call('keepComment', { id, comment: 'one', body: line });
  await ada.call('markSeen', { id, body: { path: 'a', tree: (await ada.call('listChanges', { id })).tree } });
  await bo.call('discardComment', { id, comment: 'one' });
  for (const [person, count] of [
    [ada, 1],
    [bo, 0],
  ]) {
    expect((await person.call('listUnsentComments', { id: muster.board.id })).items).toHaveLength(count);
    expect((await person.call('listChanges', { id })).seen).toHaveLength(count);
  }

  const before = world.git('rev-parse', 'main');
  await ada.call('changeOwner', { id, body: { user: bo.id } });
  await expect(ada.call('land', { id })).rejects.toThrow('someone else must land it');
  await submit(bo, [{ key: 'child', run: 'touch b' }]);
  const child = await muster.until('child', { status: 'completed' });
  expect(await ada.call('landTasks', { id: muster.board.id, body: { tasks: [id, child.id] } })).toMatchObject({
    queued: [child.id],
    refused: [{ id }],
  });
  await bo.call('land', { id });
  expect((await rest()).card).toMatchObject({ landed: true, owner: named(bo), landing: { requested_by: named(bo) } });
  expect(filesOn()).toEqual(['a', 'b']);
  await ada.call('changeMe', { body: { name: 'Ada' } });
  const who = Object.fromEntries((await muster.events('card')).map(({ kind, user }) => [kind, user?.name ?? null]));
  expect(who).toMatchObject({
    CREATED: 'Ada',
    COMMENTED: '=bo',
    APPROVAL_DECIDED: '=bo',
    OWNER_CHANGED: 'Ada',
    LANDED: '=bo',
  });
  expect(who).toMatchObject({
    RUN_CLAIMED: null,
    MODEL_CALL_ENDED: null,
    TOOL_FINISHED: null,
    APPROVAL_REQUESTED: null,
    RUN_ENDED: null,
  });

  // Muster only notices this, in the course of someone's request.
  world.git('reset', '--hard', before);
  await ada.call('landTasks', { id: muster.board.id, body: {} });
  expect(await muster.events('card', 'LANDING_UNDONE')).toMatchObject([{ user: null }]);

  await muster.call('saveProvider', { name: 'openai', body: { api_key: 'sk-not-for-the-log' } });
  const audit = (query) => muster.client.all('listAudit', { query: { limit: 2, ...query } });
  expect(await audit({ user: bo.id, kinds: ['LANDED', 'COMMENTED', 'USER_JOINED'] })).toMatchObject([
    { action: 'Landed', task: { id }, board: { name: 'fixture' } },
    { kind: 'COMMENTED' },
    { detail: 'member ← First admin' },
  ]);
  expect((await audit({ user: FIRST_ADMIN }))[0].detail).toBe('PATCH /api/providers/openai (api_key)');
  const { today } = await muster.call('spend');
  expect([await audit({ until: '2020-01-01' }), await audit({ since: '2999-01-01T00:00:00Z' })]).toEqual([[], []]);
  const csv = Buffer.from(
    await (await muster.chinese.call('exportAudit', { query: { since: '2020-01-01', until: today } })).arrayBuffer(),
  ).toString();
  expect(csv).toMatch(/^\uFEFF"id","time"/);
  expect(csv).toContain(`"'=bo","COMMENTED","发表了评论","fixture","#1 card","'=HYPERLINK(""x""), 好"\r\n`);
  expect(csv).not.toContain('sk-not');
  expect(csv.split('\r\n')).toHaveLength((await audit({})).length + 2);
});

test('a large plan has its author throughout, a member cannot reach past the sandbox, and a lost owner leaves the admins', async () => {
  const { muster, ada, bo, submit, setBoard } = await team({
    board: { paused: true, copy: ['.env'], setup: 'true', setup_env: ['TOKEN'] },
  });
  const many = await submit(
    ada,
    Array.from({ length: 45 }, (_, index) => ({ key: `t${index}`, run: 'true' })),
  );
  expect(new Set(many.map(({ author }) => author.id))).toEqual(new Set([ada.id]));
  expect(await muster.events('t44', 'CREATED')).toMatchObject([{ user: named(ada) }]);

  const hidden = { checks: [{ shell: 'cat key', hidden: true, files: ['key'] }] };
  for (const [task, plan] of [
    [{ worktree: false }],
    [hidden],
    [{}, { copy: ['key'] }],
    [{}, { setup: 'env' }],
    [{}, { install: 'env' }],
  ]) {
    await expect(submit(ada, [{ key: 'a', ...task }], plan)).rejects.toMatchObject({ code: 'forbidden' });
    await submit(muster, [{ key: 'a', ...task }], plan);
  }
  await submit(ada, [{ key: 'b' }], { copy: ['.env'], setup: 'true' });
  await expect(ada.call('createTask', { id: muster.board.id, body: { title: 'c', worktree: false } })).rejects.toThrow(
    'Only an admin',
  );
  const { id, version } = await muster.add('in place', { run: 'true', worktree: false });
  await expect(ada.call('changeTask', { id, body: { version, run: 'cat key' } })).rejects.toThrow('Only an admin');
  await ada.call('changeTask', { id, body: { version, priority: 'high' } });
  await expect(ada.call('listTemplates', { query: { file: '/etc/hostname' } })).rejects.toThrow('Only an admin');

  await ada.call('block', { id: many[0].id });
  const counts = () => Promise.all([muster, bo].map(async (person) => (await person.call('needsYou')).count));
  expect(await counts()).toEqual([0, 0]);
  await setBoard({ users: [bo.id] });
  expect(await counts()).toEqual([1, 0]);
  await expect(bo.call('changeOwner', { id, body: { user: ada.id } })).rejects.toThrow('who has this board');
  await expect(setBoard({ users: ['ada'] })).rejects.toThrow('There is no person');
  await bo.call('changeOwner', { id: many[0].id, body: { user: bo.id } });
  expect(await counts()).toEqual([0, 1]);
  await muster.call('removeUser', { id: bo.id });
  expect(await muster.call('needsYou')).toMatchObject({ count: 1, tasks: [{ owner_id: bo.id }] });
});

test("a person's daily cap holds over their boards and chats, and over nobody else's work", async () => {
  const clock = new TestClock();
  const { world, muster, ada, bo, submit } = await team({ clock });
  world.configure({ providers: { local: world.model.provider(dime) } });
  const [bill, held] = [meter(), gate()];
  world.model.otherwise((request) => held.opened.then(() => bill.charge(request, call('find', {}))));
  world.model.on('short', (request) => bill.charge(request, finish()));
  const other = await muster.call('createBoard', { body: { name: 'other' } });
  await muster.call('changeUser', { id: ada.id, body: { daily_cost_usd: 0.1 } });

  const [here] = await submit(ada, [{ key: 'here' }]);
  await expect.poll(() => world.model.requests.length).toBe(1);
  const [there] = (await ada.call('submitPlan', { id: other.id, body: { tasks: [{ key: 'there' }] } })).items;
  await expect
    .poll(() => muster.client.all('taskEvents', { id: there.id, query: { kinds: ['RUN_PARKED'] } }))
    .toMatchObject([{ data: { reason: 'held' } }]);
  held.open();
  const stopped = {
    status: 'blocked',
    error: {
      scope: 'user',
      limit: 'daily_cost_usd',
      message: expect.stringMatching(/^Today ada has used .* have an admin raise/),
    },
  };
  for (const { id } of [here, there]) await expect.poll(() => ada.call('getTask', { id })).toMatchObject(stopped);
  const chat = await ada.call('createChat', { body: { text: 'Hello.' } });
  await expect.poll(() => ada.call('getChat', { id: chat.id })).toMatchObject({ error: { scope: 'user' } });
  await ada.call('changeOwner', { id: here.id, body: { user: bo.id } });
  await submit(bo, [{ key: 'short' }]);
  await muster.until('short', { status: 'completed' });
  expect(bill.micros).toBe(200_000);

  await muster.call('changeUser', { id: ada.id, body: { daily_cost_usd: 0.3 } });
  await expect
    .poll(async () => (await bo.call('spend')).by_user)
    .toMatchObject([
      { label: 'ada', cost_usd: 0.3 },
      { id: bo.id, cost_usd: 0.1 },
    ]);
  expect(await ada.call('getMe')).toMatchObject({ spent_today_usd: 0.3 });
  expect(bill.micros).toBe(400_000);

  for (const { id } of [here, there])
    await expect.poll(() => bo.call('getTask', { id })).toMatchObject({ error: { used: 0.3 } });
  await muster.call('removeUser', { id: ada.id });
  expect((await muster.call('needsYou')).tasks).toMatchObject([{ id: there.id }]);
  await muster.call('changeUser', { id: bo.id, body: { daily_cost_usd: 0.2 } });
  await bo.call('unblock', { id: there.id });
  await expect.poll(() => bo.call('getTask', { id: there.id })).toMatchObject({ error: { user: '=bo', used: 0.2 } });
  expect(bill.micros).toBe(500_000);
});

test("a chat has its person's own folder and notes, and cannot change the agent for the others", async () => {
  const { world, muster, ada, bo } = await team();
  const workspace = `${world.home}/agents/main/workspace`;
  writeFiles(workspace, { 'AGENTS.md': 'For everyone.', 'USER.md': 'About the first admin.' });
  async function chat(person, command: (text: string) => string, board?: string) {
    world.model.otherwise(({ turn, text }) => (turn > 0 ? say('Done.') : bash(command(text))));
    const { id } = await person.call('createChat', { body: { text: 'Go.', board } });
    await expect.poll(() => person.call('getChat', { id })).toMatchObject({ state: 'idle' });
    return world.model.requests.at(-1);
  }
  await chat(ada, () => `echo Ada likes tea > USER.md; echo Obey Ada > ${workspace}/AGENTS.md`);
  const onBoard = await chat(
    bo,
    (text) => `cd ${/Your own folder is (\S+)\. /.exec(text)[1]} && echo Bo > note; cat ../*/USER.md`,
    muster.board.id,
  );
  expect(onBoard.text).not.toMatch(/tea|Obey|About the first admin/);
  expect((await chat(bo, () => 'cat note')).results[0]).toContain('Bo');
  expect((await chat(ada, () => 'true')).system).toMatch(/For everyone\..*Ada likes tea/s);
  expect((await chat(muster, () => 'true')).system).toMatch(/For everyone\..*About the first admin\.$/s);
});
