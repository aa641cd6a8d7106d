import { expect, test } from 'vitest';
import { finish, only, programs, withAgent } from './programs.ts';

const refusal = (status: number, type: string, message: string, more = {}, headers = {}) => ({
  status,
  headers,
  error: { type, code: type, message, ...more },
});

/** Codex's own retries take half a minute. */
const impatient = {
  claude: {},
  codex: {
    files: (url) => ({
      '.codex/config.toml': `model_provider = "local"
[model_providers.local]
name = "Local"
base_url = "${url}"
request_max_retries = 0
stream_max_retries = 0`,
    }),
  },
};

test.each(only('claude', 'codex'))(
  '%s waits out a 502 and a refused connection, in one attempt and one conversation',
  async (name) => {
    const { run } = programs[name];
    const [before, after] = [[finish(name, 'First try.')], [run('touch mended'), finish(name, 'Mended.')]];
    let isDown = true;
    const { world, muster, model, start } = await withAgent(
      name,
      (request) => {
        if (!request.includes('The task is not complete')) return before.shift();
        return isDown ? refusal(502, 'api_error', 'Bad gateway') : after.shift();
      },
      { ...impatient[name], acp: { allow: 'all' } },
    );
    await start({ checks: ['test -e mended'] });
    await muster.until('card', { waiting: { reason: 'outage', message: expect.stringContaining('502') } });
    model.stop();
    await muster.until('card', { waiting: { reason: 'outage', message: expect.stringContaining('cannot reach') } });
    isDown = false;
    await model.start();

    const card = await muster.until('card', { status: 'completed' });
    expect(card).toMatchObject({ result: 'Mended.', attempts: 1, spent: { tokens: model.tokens } });
    expect(world.git('log', '--format=%B', card.commit)).not.toMatch(/502|refused/);
    expect(model.requests.at(-1).match(/# Your task|The task is not complete/g)).toHaveLength(2);
  },
);

test.each(only('codex'))(
  '%s, with its own retries, takes a server that is down at the start for no answer',
  async (name) => {
    const steps = [finish(name)];
    const { muster, model, start } = await withAgent(name, steps);
    model.stop();
    await start();
    await muster.until('card', { waiting: { reason: 'setup', message: expect.stringContaining('cannot reach') } });
    await model.start();
    await muster.command('unblock', 'card');
    await muster.until('card', { status: 'completed', result: 'Done.', attempts: 1 });
    expect(model.requests[0].match(/# Your task/g)).toHaveLength(1);
  },
);

test.each(only('codex'))('a request of %s that is refused fails the task', async (name) => {
  const { muster, start } = await withAgent(name, () => refusal(400, 'invalid_request_error', 'Bad thing'));
  await start();
  await muster.until('card', { status: 'failed', error: { message: expect.stringContaining('Bad thing') } });
});

const emptyBalance = {
  claude: refusal(400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'),
  codex: refusal(429, 'insufficient_quota', 'You exceeded your current quota.'),
};

test.each(only('claude', 'codex'))('%s with an empty balance waits for a person, and uses no attempt', async (name) => {
  let steps: unknown[] | undefined;
  const { muster, start } = await withAgent(name, () => (steps ? steps.shift() : emptyBalance[name]));
  await start();
  await muster.until('card', { waiting: { reason: 'setup', message: expect.stringContaining('is used up') } });
  steps = [finish(name)];
  await muster.command('unblock', 'card');
  await muster.until('card', { status: 'completed', attempts: 1 });
});

test.each(only('claude', 'codex'))('%s waits until the time at which its limit ends', async (name) => {
  const end = Math.round(Date.now() / 1000) + 3 * 3600;
  const headers = { 'anthropic-ratelimit-unified-status': 'rejected', 'anthropic-ratelimit-unified-reset': `${end}` };
  const limit = {
    claude: refusal(429, 'rate_limit_error', 'Limit', {}, headers),
    codex: refusal(429, 'usage_limit_reached', 'Limit', { plan_type: 'plus', resets_at: end }),
  };
  const env = { claude: (url) => ({ CLAUDE_CODE_OAUTH_TOKEN: 'made-up', ANTHROPIC_BASE_URL: url }) }[name];
  const { muster, start } = await withAgent(name, () => limit[name], { env });
  await start();
  const { waiting } = await muster.until('card', { waiting: { reason: 'rate_limit' } });
  expect(Date.parse(waiting.until) / 1000 - end).toSatisfy((late) => late >= 0 && late <= 62);
});

test.each(only('claude', 'codex'))('%s is told that it repeats itself, and can still finish', async (name) => {
  const after = [finish(name)];
  const { muster, model, start } = await withAgent(
    name,
    (request) => (request.includes('You are repeating yourself') ? after.shift() : programs[name].run('ls -a .')),
    { acp: { allow: 'all' } },
  );
  await start();
  await muster.until('card', { status: 'completed', result: 'Done.' });
  expect(model.requests.at(-1).match(/You are repeating yourself/g)).toHaveLength(1);
});

test.each(only('claude', 'codex'))('%s with no login and no key says how to get one', async (name) => {
  const { muster, start } = await withAgent(name, [], { env: (url) => ({ ANTHROPIC_BASE_URL: url }) });
  await start();
  const message = expect.stringMatching(/is not logged in.* or start Muster with \w+_API_KEY set/);
  await muster.until('card', { waiting: { reason: 'setup', message } });
});
