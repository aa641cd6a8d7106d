// The real programs, against a scripted model. REAL_AGENTS names those on the PATH to try. Run it with loopback only, as .ci/run does.

import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { processesWith } from '../support/processes.ts';
import { createWorld } from '../support/world.ts';

const agents = {
  gemini: {
    args: ['--acp', '-m', 'gemini-2.5-flash'],
    env: (url) => ({ GEMINI_API_KEY: 'made-up', GOOGLE_GEMINI_BASE_URL: url }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    }),
    write: (file_path, content) => ['write_file', { file_path, content }],
    run: (command) => ['run_shell_command', { command, description: 'A command' }],
    finish: (summary) => ['mcp_muster_finish', { summary }],
    stream: (call) => ({
      candidates: [
        {
          content: {
            role: 'model',
            parts: [call ? { functionCall: { name: call[0], args: call[1] } } : { text: 'Done.' }],
          },
          finishReason: 'STOP',
        },
      ],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
    }),
  },
  opencode: {
    args: ['acp'],
    env: () => ({}),
    files: (url) => ({
      '.local/share/opencode/auth.json': '{}',
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'local/big',
        provider: { local: { npm: '@ai-sdk/openai-compatible', options: { baseURL: url }, models: { big: {} } } },
      }),
    }),
    write: (filePath, content) => ['write', { filePath, content }],
    run: (command) => ['bash', { command, description: 'A command' }],
    finish: (summary) => ['muster_finish', { summary }],
    stream: (call) => {
      const delta = call
        ? {
            tool_calls: [
              {
                index: 0,
                id: `call_${Math.random()}`,
                type: 'function',
                function: { name: call[0], arguments: JSON.stringify(call[1]) },
              },
            ],
          }
        : { content: 'Done.' };
      return {
        choices: [{ index: 0, delta, finish_reason: call ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: 100, completion_tokens: 10 },
      };
    },
  },
};

/** `script` gets each request as text, and returns a call or nothing. */
async function withAgent(name: string, script: (request: string) => unknown, acp = {}) {
  expect(Object.keys(networkInterfaces()), 'Run this in a network namespace of its own.').toEqual(['lo']);
  const agent = agents[name];
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    // Titles and summaries are asked for with no tools.
    if (body.tools) requests.push(JSON.stringify(body.contents ?? body.messages));
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(`data: ${JSON.stringify(agent.stream(body.tools && script(requests.at(-1))))}\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const world = await createWorld({ env: agent.env(url) });
  writeFiles(world.userHome, agent.files(url));
  const muster = await world.open();
  await muster.changeAgent('main', {
    acp: { command: name, args: agent.args, env: Object.keys(agent.env(url)), ...acp },
  });
  return { world, muster, requests };
}

const names = (process.env.REAL_AGENTS ?? 'gemini').split(',');

test.each(names)(
  '%s is refused a permission, repairs a failed check in the same conversation, and completes',
  async (name) => {
    const { write, run, finish } = agents[name];
    const [before, after] = [
      [write('answer.txt', 'wrong'), run('touch forbidden'), finish('First try.')],
      [write('answer.txt', 'right'), finish('Repaired.')],
    ];
    const { world, muster, requests } = await withAgent(name, (request) =>
      (request.includes('The task is not complete') ? after : before).shift(),
    );
    await muster.submit({ tasks: [{ key: 'card', checks: ['grep right answer.txt'] }] });
    for (const [text, approve] of [
      ['answer.txt', true],
      ['touch forbidden', false],
      ['answer.txt', true],
    ]) {
      const approval = await muster.approval();
      expect(approval.text).toBe(text);
      await muster.call('decide', { id: approval.id, body: { approve } });
    }
    const { card } = await muster.settled();
    expect(card).toMatchObject({
      status: 'completed',
      result: 'Repaired.',
      attempts: 1,
      verification: { passed: true, round: 2 },
    });
    expect([world.filesOf(card), card.spent.tokens > 0]).toEqual([['README.md', 'answer.txt'], true]);
    expect(requests.at(-1)).toContain('touch forbidden');
    expect(requests.at(-1)).not.toContain('You may no longer remember');
  },
);

test.each(names)('%s is cancelled in the middle of a command', async (name) => {
  const marker = `sleep 600.${process.pid}`;
  const { muster, requests } = await withAgent(name, () => agents[name].run(marker), { allow: 'all' });
  await muster.submit({ tasks: [{ key: 'card' }] });
  await expect.poll(() => processesWith(marker)).not.toEqual([]);
  await muster.command('cancel', 'card');
  await expect.poll(() => processesWith(marker)).toEqual([]);
  await muster.close();
  expect([requests.length, processesWith(`${name} ${agents[name].args[0]}`)]).toEqual([1, []]);
});

test.each(names)('%s still has its task after a rejection with a note', async (name) => {
  const { run, finish } = agents[name];
  const [before, after] = [[run('touch forbidden')], [finish('Done.')]];
  const { muster, requests } = await withAgent(name, (request) =>
    (request.includes('Leave it') ? after : before).shift(),
  );
  await muster.submit({ tasks: [{ key: 'card', description: 'Count the sheep.' }] });
  await muster.call('decide', { id: (await muster.approval()).id, body: { approve: false, note: 'Leave it.' } });
  expect((await muster.settled()).card.status).toBe('completed');
  expect(requests.find((request) => request.includes('Leave it'))).toContain('Count the sheep.');
});

test('gemini cannot add what it would later run outside the sandbox', async () => {
  const { run, finish } = agents.gemini;
  const steps = [
    run('mkdir -p ~/.gemini/commands; echo x > ~/.gemini/commands/x; echo x > ~/.gemini/.env; echo x > ~/.gemini/own'),
    finish('Done.'),
  ];
  const { world, muster } = await withAgent('gemini', () => steps.shift(), { allow: ['all'] });
  await muster.submit({ tasks: [{ key: 'card' }] });
  await muster.settled();
  const sizeOf = (name) => statSync(join(world.userHome, '.gemini', name), { throwIfNoEntry: false })?.size;
  expect(['commands/x', '.env', 'own'].map(sizeOf)).toEqual([undefined, 0, 2]);
});
