import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { finish, only, programs, withAgent } from './programs.ts';

const filesIn = (folder: string) =>
  execFileSync('find', ['.', '-type', 'f', '-exec', 'cksum', '{}', '+'], { cwd: folder, encoding: 'utf8' })
    .split('\n')
    .sort();
const filesWith = (text: string, folder: string) =>
  execFileSync('sh', ['-c', 'grep -rlF "$0" . || true', text], { cwd: folder, encoding: 'utf8' });

test.each(only('claude', 'codex'))('%s with "tools" for reading can read, and cannot change a file', async (name) => {
  const { write, run, ours } = programs[name];
  const steps = [
    ours('read', { path: 'README.md' }),
    run('echo changed > README.md'),
    ours('write', { path: 'README.md', content: 'changed' }),
    write('README.md', 'changed'),
    finish(name),
  ];
  const { world, muster, model, start } = await withAgent(name, steps, {
    acp: { allow: 'all' },
    agent: { tools: ['read', 'grep', 'find'] },
  });
  await start();
  const { card } = await muster.settled();
  expect([card.status, world.fileOf(card, 'README.md'), steps]).toEqual(['completed', 'A fixture.', []]);
  expect(model.requests[1]).toContain('A fixture.');
});

test.each(only('claude', 'codex'))(
  '%s asks for what "approve" names, though it is harmless and allowed',
  async (name) => {
    const { run, ours } = programs[name];
    const steps = [run('cat README.md'), ours('bash', { command: 'cat README.md' }), finish(name)];
    const { muster, model, start } = await withAgent(name, steps, { acp: { allow: 'all' } });
    await start({ approve: ['bash'] });
    const { id, text } = await muster.approval();
    expect([text, model.requests.join().includes('A fixture.')]).toEqual(['cat README.md', false]);
    await muster.call('decide', { id, body: { approve: true } });
    expect((await muster.settled()).card.status).toBe('completed');
    expect(model.requests.at(-1)).toContain('A fixture.');
  },
);

test.each(only('claude', 'codex', 'gemini'))(
  '%s can use git, the cache and a port, leaves the home of the user as it was, and leaves its key nowhere',
  async (name) => {
    const listen = `node -e 'const s = require("net").createServer().listen(0, () => s.close())'`;
    const steps = [
      programs[name].run(`touch new && git add new && touch ~/.cache/new && ${listen} && echo "all $((1 + 2)) work"`),
      programs[name].run(
        `cd ~/.${name}; for file in statusline-command.sh NOTES.md commands/new unheard-of; do echo changed > $file; done`,
      ),
      finish(name),
    ];
    const { world, muster, model, start } = await withAgent(name, steps, {
      acp: { allow: 'all' },
      files: () =>
        Object.fromEntries(
          ['statusline-command.sh', 'NOTES.md', 'commands/old'].map((file) => [`.${name}/${file}`, 'Mine.']),
        ),
    });
    const before = filesIn(world.userHome);
    await start();
    const { card } = await muster.settled();
    const [id] = (await muster.call('listAttempts', { id: card.id })).items[0].session_ids;
    expect(JSON.stringify(await muster.call('getToolCall', { id, seq: 1, position: 0 }))).toContain('all 3 work');
    await muster.close();
    expect([card.status, ...model.keys]).toEqual(['completed', 'made-up-key']);
    expect(filesIn(world.userHome)).toEqual(before);
    expect(filesWith('made-up-key', world.root)).toBe('');
  },
);

test.each(only('codex'))('with no sandbox, %s keeps its own, and its key stays out of its auth.json', async (name) => {
  const { world, muster, model, start } = await withAgent(name, [finish(name)], {
    acp: { allow: 'all' },
    config: { sandbox: 'off' },
    env: (url) => ({ CODEX_API_KEY: 'made-up-key', OPENAI_BASE_URL: url }),
    files: () => ({ '.codex/auth.json': '{}' }),
  });
  await start();
  expect((await muster.settled()).card.status).toBe('completed');
  await muster.close();
  expect(model.requests[0]).toContain('workspace-write');
  expect(readFileSync(join(world.userHome, '.codex/auth.json'), 'utf8')).toBe('{}');
  expect(filesWith('made-up-key', world.root)).toBe('');
});

const logins = {
  claude: {
    env: (_, home) => ({ CLAUDE_CONFIG_DIR: join(home, 'moved'), ANTHROPIC_API_KEY: 'made-up-key' }),
    files: (url) => ({
      'moved/settings.json': JSON.stringify({ env: { ANTHROPIC_BASE_URL: url } }),
      'moved/CLAUDE.md': 'Mind the gap.',
      'moved/.credentials.json': JSON.stringify({
        claudeAiOauth: { accessToken: 'my-login', refreshToken: 'r', expiresAt: 4e12, scopes: ['user:inference'] },
      }),
    }),
  },
  codex: {
    env: (_, home) => ({ CODEX_HOME: join(home, 'moved'), OPENAI_API_KEY: 'made-up-key' }),
    files: (url) => ({
      'moved/config.toml': `openai_base_url = "${url}"`,
      'moved/AGENTS.md': 'Mind the gap.',
      'moved/auth.json': JSON.stringify({ OPENAI_API_KEY: 'my-login' }),
    }),
  },
};

test.each(only('claude', 'codex'))(
  '%s finds its settings and its login where its variable has moved them, and prefers that to a key',
  async (name) => {
    const { world, muster, model, start } = await withAgent(name, [finish(name)], logins[name]);
    await start();
    expect((await muster.settled()).card.status).toBe('completed');
    await muster.close();
    expect([...model.keys]).toEqual(['my-login']);
    expect(model.requests[0]).toContain('Mind the gap.');
    expect(filesWith('my-login', world.home)).toBe('');
  },
);

test.each(only('codex'))("%s renews a subscription's tokens, and the user has the new ones", async (name) => {
  const token = (exp: number) => {
    const claims = { exp, 'https://api.openai.com/auth': { chatgpt_account_id: 'mine', chatgpt_plan_type: 'plus' } };
    return `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.c2ln`;
  };
  const tokens = (exp: number) => ({ id_token: token(exp), access_token: token(exp), refresh_token: `refresh-${exp}` });
  const { world, muster, model, start } = await withAgent(name, [finish(name)], {
    acp: { env: ['CODEX_REFRESH_TOKEN_URL_OVERRIDE', 'OPENAI_API_KEY'] },
    env: (url) => ({ CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/token`, OPENAI_API_KEY: 'made-up-key' }),
    routes: { '/token': tokens(4e9) },
    files: (url) => ({
      '.codex/config.toml': `openai_base_url = "${url}"\nchatgpt_base_url = "${url}"\nfeatures.enable_request_compression = false`,
      '.codex/auth.json': JSON.stringify({
        OPENAI_API_KEY: null,
        tokens: { ...tokens(1e9), account_id: 'mine' },
        last_refresh: '2001-01-01T00:00:00Z',
      }),
    }),
  });
  await start();
  expect((await muster.settled()).card).toMatchObject({ status: 'completed', waiting: null });
  await muster.close();
  expect([...model.keys]).toEqual([token(4e9)]);
  const saved = JSON.parse(readFileSync(join(world.userHome, '.codex/auth.json'), 'utf8'));
  expect(saved).toMatchObject({ OPENAI_API_KEY: null, tokens: tokens(4e9) });
});
