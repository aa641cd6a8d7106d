import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/files.ts';
import { bash, call, write } from '../../support/model.ts';
import { needs } from '../../support/needs.ts';
import { createWorld } from '../../support/world.ts';

/** What the model is told for each of the calls, made in one reply. */
async function resultsOf(world, calls) {
  world.model.on('card', [calls]);
  const { card } = await world.run({ tasks: [{ key: 'card' }] });
  return { card, results: world.model.requests[1].results };
}

const read = (path: string, more = {}) => call('read', { path, ...more });
const numbers = (count: number) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');

test('read keeps the head, names the next offset, and explains what it cannot read', async () => {
  const files = {
    'long.txt': numbers(2500),
    'wide.txt': `${'好'.repeat(40_000)}\nend`,
    'a.bin': Buffer.from([1, 0]),
    'src/a': '',
  };
  const { results } = await resultsOf(await createWorld({ files }), [
    read('long.txt'),
    read('long.txt', { offset: 2499 }),
    read('long.txt', { offset: 3000 }),
    read('wide.txt'),
    ...['a.bin', 'src', 'src/a', 'absent'].map((path) => read(path)),
    bash('mkfifo pipe'),
    read('pipe'),
  ]);
  expect(results).toEqual([
    `${numbers(2000)}\n[Lines 1-2000 shown. Continue with offset=2001.]`,
    '2499\n2500\n',
    expect.stringContaining('only 2500 lines'),
    expect.stringMatching(/^好{16666}\n\n.*offset=2/),
    ...['binary', 'is a folder', 'empty', 'no such file', 'code 0', 'not a regular file'].map((text) =>
      expect.stringContaining(text),
    ),
  ]);
});

test('edit keeps the BOM, the line ends and the mode, and refuses a file that it would damage', async () => {
  const files = { 'a.txt': '\ufeff他说：“好”\r\nold\r\n', 'gbk.txt': Buffer.from([0xc4, 0xe3, 0x61]) };
  const world = await createWorld({ files });
  const { card, results } = await resultsOf(world, [
    bash('chmod +x a.txt'),
    call('edit', { path: 'a.txt', old_text: '"好"\nold', new_text: '"好"\nnew\nnewer' }),
    call('edit', { path: 'gbk.txt', old_text: 'a', new_text: 'b' }),
  ]);
  expect(readFileSync(join(card.workspace, 'a.txt'), 'utf8')).toBe('\ufeff他说：“好”\r\nnew\r\nnewer\r\n');
  expect(world.git('ls-tree', card.commit, 'a.txt')).toMatch(/^100755/);
  expect(results[2]).toContain('not UTF-8');
});

test('grep and find skip what git ignores, and take patterns as text', async () => {
  const files = { '.gitignore': 'built/\n', 'src/a.ts': 'one\n--two\n', 'src/b.py': 'One\n', 'many.txt': numbers(600) };
  const { results } = await resultsOf(await createWorld({ files }), [
    write('built/a.ts', 'one'),
    call('grep', { pattern: 'one', ignore_case: true }),
    call('grep', { pattern: '--two', glob: '*.ts' }),
    call('grep', { pattern: 'one', path: 'built' }),
    call('grep', { pattern: '(' }),
    call('grep', { pattern: '\\d' }),
    call('find', { pattern: '*.ts' }),
    call('find', { pattern: '*.go' }),
  ]);
  expect(results.slice(1)).toEqual([
    'src/a.ts:1:one\nsrc/b.py:1:One',
    'src/a.ts:2:--two',
    'built/a.ts:1:one',
    expect.stringContaining('unclosed group'),
    expect.stringContaining('first 500 lines'),
    'src/a.ts',
    'No files match.',
  ]);
});

test('bash keeps the tail of long output, and the file that it names holds all of it', async () => {
  const world = await createWorld();
  world.model.on('card', [bash('seq 100000'), ({ last }) => read(/is in (.*)\]/.exec(last)[1], { limit: 2 })]);
  await world.run({ tasks: [{ key: 'card' }] });
  const [, tail, head] = world.model.requests.map(({ last }) => last);
  expect(tail).toMatch(/\]\n98001\n.*100000\n\[The command exited with code 0\.\]$/s);
  expect(head).toMatch(/^1\n2\n/);
});

test.each(['required', 'off'])('bash neither hangs nor loses its server, with the sandbox %s', async (sandbox) => {
  const server = `require('http').createServer((_, r) => r.end('served')).listen(process.env.MUSTER_PORT, '127.0.0.1', () => fs.writeFileSync('up', ''))`;
  const { results } = await resultsOf(await createWorld({ config: { sandbox } }), [
    bash(`node -e "${server}" & until [ -f up ]; do sleep 0.02; done`),
    bash('cat; read line; echo "no input: $?"'),
    bash('echo begun; sleep 600', { timeout_seconds: 0.3 }),
    bash('kill 0'),
    bash(`node -e "fetch('http://127.0.0.1:' + process.env.MUSTER_PORT).then((r) => r.text()).then(console.log)"`),
  ]);
  expect(results).toEqual([
    expect.stringContaining('code 0'),
    expect.stringContaining('no input: 1'),
    expect.stringContaining('timed out after 0.3 s'),
    expect.stringContaining('code 143'),
    expect.stringContaining('served'),
  ]);
});

test("file tools obey the sandbox's bounds, through links too, and share its /tmp", async () => {
  needs('bubblewrap');
  const world = await createWorld();
  const secret = join(world.userHome, 'secret.txt');
  writeFiles(world.userHome, { 'secret.txt': 'made-up' });
  const { results } = await resultsOf(world, [
    bash(`ln -s ${secret} link; ln -s ${world.userHome}/new.txt dangling; echo shared > /tmp/note`),
    read('/tmp/note'),
    read(secret),
    read('link'),
    read('../../../config.json'),
    write('link', 'x'),
    write('dangling', 'x'),
    write('.git', 'x'),
    call('grep', { pattern: 'made-up', path: 'link' }),
  ]);
  expect(results[1]).toBe('shared\n');
  expect(results.slice(2)).toEqual(
    Array(7).fill(expect.stringMatching(/outside the workspace|read-only|no such file/)),
  );
  expect(readFileSync(secret, 'utf8')).toBe('made-up');
});
