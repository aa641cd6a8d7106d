import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { bash, call, finish, gate, never, say, verdict, write } from '../../support/model.ts';
import { needs } from '../../support/needs.ts';
import { createWorld } from '../../support/world.ts';

const semantic = { semantic: 'Errors name their line' };

test('a verifier has a fresh context, the real diff, and no way to change the work or reach the network', async () => {
  needs('bubblewrap');
  const world = await createWorld();
  world.model.on('card', [[say('A private thought.'), write('parse.js', 'line 1\n'), finish('It names lines.')]]);
  const reach = `node -e 'fetch("${world.model.url}/models").then(() => console.log("reached"), () => console.log("no network"))'`;
  world.model.verifier([
    [
      write('parse.js', 'tampered'),
      bash('echo tampered > parse.js; touch extra'),
      bash(reach),
      call('read', { path: 'README.md' }),
    ],
    verdict(true, 'Line 1 says so.'),
  ]);
  const { card } = await world.run({
    tasks: [{ key: 'card', description: 'Write a parser.', checks: [semantic, 'test -f parse.js'] }],
  });

  const [first, second] = world.model.verifierRequests();
  expect(first.body.tools.map((tool) => tool.function.name).sort()).toEqual([
    'bash',
    'find',
    'grep',
    'read',
    'verdict',
  ]);
  for (const fact of ['+line 1', 'Write a parser.', 'It names lines.', 'test -f parse.js'])
    expect(first.brief).toContain(fact);
  expect(first.text).not.toContain('A private thought.');
  expect(second.results[0]).toContain('There is no tool "write"');
  expect(second.results[2]).toContain('no network');
  expect(world.filesOf(card)).toEqual(['README.md', 'parse.js']);
  expect(world.git('-C', card.workspace, 'status', '--porcelain')).toBe('');
  expect(card.verification).toMatchObject({
    passed: true,
    error_logs: '',
    sandbox: true,
    commit: card.commit,
    verdicts: [
      {
        criterion: semantic.semantic,
        reason: 'Line 1 says so.',
        model: 'local/big',
        evidence: expect.arrayContaining(['read README.md']),
      },
    ],
  });
  expect(card.spent.tokens).toBe(330);
});

test('a refusal goes back to the worker until its rounds are used up, and a failed command asks no verifier', async () => {
  const world = await createWorld();
  world.model.on('card', [finish(), [write('a', ''), finish()], finish()]);
  world.model.verifier(() => verdict(false, 'No line is named.', { error_logs: 'parse.js:3' }));
  const { card } = await world.run({ tasks: [{ key: 'card', max_attempts: 1, checks: [semantic, 'test -f a'] }] });

  expect(world.model.requests.map(({ criterion }) => !!criterion)).toEqual([false, false, true, false, true]);
  expect(world.model.requestsFor('card')[2].last).toMatch(/No line is named[\s\S]*parse\.js:3/);
  expect(card).toMatchObject({ status: 'failed', verification: { passed: false, round: 3, error_logs: 'parse.js:3' } });
});

test('another agent and model can judge, on one slot, and naming a missing one is refused', async () => {
  const world = await createWorld();
  const muster = await world.open({ slots: 1 });
  await muster.addAgent('judge', { system_prompt: 'Be strict.', model: { provider: 'local', id: 'other' } });
  await expect(muster.submit({ verifier: { agent: 'judg' }, tasks: [{ key: 'a' }] })).rejects.toThrow(
    'Did you mean "judge"',
  );
  await muster.submit({
    verifier: { agent: 'judge' },
    tasks: [
      { key: 'a', checks: [semantic] },
      { key: 'b', run: 'true', checks: [semantic], verifier: { model: 'local/third' } },
    ],
  });
  expect(await muster.settled()).toMatchObject({ a: { status: 'completed' }, b: { status: 'completed' } });
  const judges = world.model.verifierRequests().map(({ body, system }) => [body.model, system.includes('Be strict.')]);
  expect(judges.sort()).toEqual([
    ['other', true],
    ['third', false],
  ]);
});

test('the task runs while its verifier does, and cancelling it hangs up on the verifier', async () => {
  const world = await createWorld();
  world.model.verifier(never);
  const muster = await world.open();
  await muster.submit({ tasks: [{ key: 'card', checks: [semantic] }] });
  await expect.poll(world.model.verifierRequests).toHaveLength(1);
  await muster.until('card', { status: 'running', activity: { action: 'verifying', phase: 'verify' } });
  await muster.command('cancel', 'card');
  await expect.poll(() => world.model.verifierRequests()[0].closed).toBe(true);
  expect((await muster.task('card')).status).toBe('cancelled');
});

test('a kill in the middle of a verification repeats neither the work nor what the verifier had done', async () => {
  const world = await createWorld();
  const held = gate();
  world.model.verifier([bash('echo looked'), held.thenReply(verdict(true))]);
  const plan = world.planFile({ tasks: [{ key: 'card', checks: [semantic] }] });
  const first = world.start('run', plan);
  await expect.poll(world.model.verifierRequests).toHaveLength(2);
  await first.kill();
  held.open();
  const { json } = await world.cli('run', plan, '--json');
  expect(json.tasks).toMatchObject([{ status: 'completed', attempts: 1 }]);
  expect(world.model.requests.map(({ turn }) => turn)).toEqual([0, 0, 1, 1]);
});

const ran = (command: string, exit_code = 0) => ({ type: 'command', command, exit_code });
const file = (path: string, sha256?: string) => ({ type: 'file', path, sha256 });
const hash = createHash('sha256').update('a').digest('hex');

test('every kind of false credential fails, whatever the verifier would say', async () => {
  const world = await createWorld({ files: { '.gitignore': 'ignored\n', 'old.txt': 'old' } });
  const cases = {
    'prose alone': [[], undefined, 'No verifiable credentials'],
    'an empty list': [[], [], 'No verifiable credentials'],
    'a command that never ran': [[bash('true')], [ran('npm test')], 'no such command was run'],
    'part of a command': [[bash('false || true')], [ran('false')], 'no such command was run'],
    'another exit code': [[bash('exit 3')], [ran('exit 3')], 'exit code 3, not 0'],
    'a pass that a failure followed': [
      [bash('mkdir /tmp/x'), bash('mkdir /tmp/x')],
      [ran('mkdir /tmp/x')],
      'exit code 1, not 0',
    ],
    'a killed command': [[bash('sleep 60', { timeout_seconds: 0.05 })], [ran('sleep 60')], 'killed'],
    'a command before a write': [[bash('true'), write('a', 'a')], [ran('true')], 'before the last edit'],
    "a command before another's edit": [[bash('true'), bash('echo b > b')], [ran('true')], 'before the last edit'],
    'a missing file': [[], [file('a')], 'no such file'],
    'a deleted file': [[bash('rm old.txt')], [file('old.txt')], 'no such file'],
    'an ignored file': [[write('ignored', '')], [file('ignored')], 'git ignores'],
    'a folder': [[write('dir/a', '')], [file('dir')], 'no such file'],
    'a file outside': [[], [file(`${world.repo}/old.txt`)], 'no file in the workspace'],
    'another hash': [[write('a', 'b')], [file('a', hash)], 'its SHA-256 is'],
    'one false among true': [
      [write('a', 'a'), bash('true')],
      [ran('true'), file('a', hash), file('b')],
      '`b` is false',
    ],
  };
  for (const [key, [steps, verifiable_credentials]] of Object.entries(cases))
    world.model.on(key, [[...steps, finish('PASS', { verifiable_credentials })]]);
  const tasks = await world.run({
    tasks: Object.keys(cases).map((key) => ({ key, verified: true, max_attempts: 1, max_verification_rounds: 1 })),
  });

  for (const [key, [, , reason]] of Object.entries(cases))
    expect
      .soft(tasks[key], key)
      .toMatchObject({ status: 'failed', verification: { passed: false, reason: expect.stringContaining(reason) } });
  expect(world.model.verifierRequests()).toEqual([]);
});

test('the feedback lists what did run, and citing that passes', async () => {
  const world = await createWorld();
  world.model.on('card', [
    [bash('echo early'), write('a', 'a'), bash('grep a a'), bash('grep b a'), finish('PASS')],
    ({ last }) => {
      const [current] = last.split('These ran before it');
      const cited = current.match(/^{.*}$/gm).map((line) => JSON.parse(line));
      return finish('Done.', { verifiable_credentials: [...cited, file('./a', hash.toUpperCase())] });
    },
  ]);
  const { card } = await world.run({ tasks: [{ key: 'card', verified: true }] });
  expect(card).toMatchObject({ status: 'completed', verification: { round: 2, verdicts: [{ passed: true }] } });
  expect(card.verification.credentials.map(({ subject, claimed }) => `${subject} ${claimed}`.slice(0, 10))).toEqual([
    'grep a a 0',
    'grep b a 1',
    './a CA9781',
  ]);
});

test('changes to what judges the work are concerns, and other changes are not', async () => {
  const scripts = (test: string, more = {}) => JSON.stringify({ scripts: { test }, ...more });
  const world = await createWorld({
    files: {
      'package.json': scripts('sh scripts/all.sh'),
      'scripts/all.sh': 'node judge.js data.txt\n',
      'judge.js': '',
      'data.txt': '',

      'test/a.js': "test('a', run);\n",
      'src/b.test.js': 'b\n',
      'lib.rs': '#[test]\nfn c() {}\n',
      'test/README.md': '',
    },
  });
  const cases = {
    'echo more >> test/a.js': '',
    'echo other > test/a.js': 'test_edited test/a.js',
    'rm src/b.test.js': 'test_deleted src/b.test.js',
    'mv src/b.test.js src/b.js': 'test_deleted src/b.test.js',
    "sed -i 's/test(/test.skip(/' test/a.js": 'test_skipped test/a.js',
    'echo "fn c() {}" > lib.rs': 'test_deleted lib.rs',
    'echo 1 > judge.js': 'check_edited judge.js',
    'echo true > scripts/all.sh': 'check_edited scripts/all.sh',
    [`echo '${scripts('true')}' > package.json`]: 'check_edited package.json',
    [`echo '${scripts('sh scripts/all.sh', { version: '2.0.0' })}' > package.json`]: '',
    'echo new > test/new.js; echo 1 > data.txt; echo 1 > test/README.md': '',
  };
  const runs = Object.keys(cases);
  const tasks = await world.run({ tasks: runs.map((run, key) => ({ key, run, checks: ['true || npm test'] })) });
  const found = runs.map((run, key) => [run, tasks[key].concerns.map(({ kind, path }) => `${kind} ${path}`).join()]);
  expect(Object.fromEntries(found)).toEqual(cases);
});

test("a script is found behind options, loops and redirects, and in the goal's checks", async () => {
  const checks = {
    'a.sh': 'bash -euo pipefail a.sh',
    'b.js': 'node --import ./c.js b.js',
    'c.js': 'node --import ./c.js b.js',
    'lib/d1.sh': 'for f in lib/d*.sh; do sh "$f"; done',
    'e.sh': 'sh < e.sh',
    'goal.sh': 'true',
  };
  const paths = Object.keys(checks);
  const world = await createWorld({ files: Object.fromEntries(paths.map((path) => [path, ''])) });
  const tasks = await world.run({
    land: 'auto',
    checks: ['sh goal.sh'],
    tasks: paths.map((key) => ({ key, run: `echo >> ${key}`, checks: [checks[key]] })),
  });
  for (const path of paths)
    expect(tasks[path]).toMatchObject({ landed: false, concerns: [{ path, kind: 'check_edited' }] });
});
