// The real programs, against a scripted model. REAL_AGENTS names those on the PATH to try. Run them with loopback only, as .ci/run does.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { presets } from '../../src/contract/outside.ts';
import { writeFiles } from '../support/files.ts';
import { createWorld } from '../support/world.ts';
import { anthropicMessages, geminiContent, openaiChat, openaiResponses, usageAfter } from './wire-formats.ts';

/** Codex's model calls every tool from a script. */
const inScript = (tool: string, input) => ['exec', `text(await tools.${tool}(${JSON.stringify(input)}))`];

export const programs = {
  claude: {
    format: anthropicMessages,
    env: (url) => ({ ANTHROPIC_API_KEY: 'made-up-key', ANTHROPIC_BASE_URL: url }),
    write: (file_path, content) => ['Write', { file_path, content }],
    run: (command) => ['Bash', { command }],
    ours: (tool, input) => [`mcp__muster__${tool}`, input],
  },
  codex: {
    format: openaiResponses,
    env: (url) => ({ OPENAI_API_KEY: 'made-up-key', OPENAI_BASE_URL: url }),
    write: (path, content) =>
      inScript('apply_patch', `*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch`),
    run: (cmd) => inScript('exec_command', { cmd }),
    ours: (tool, input) => inScript(`mcp__muster__${tool}`, input),
  },
  gemini: {
    format: geminiContent,
    args: ['--acp', '-m', 'gemini-2.5-flash'],
    env: (url) => ({ GEMINI_API_KEY: 'made-up-key', GOOGLE_GEMINI_BASE_URL: url }),
    files: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
      }),
    }),
    write: (file_path, content) => ['write_file', { file_path, content }],
    run: (command) => ['run_shell_command', { command, description: 'A command' }],
    ours: (tool, input) => [`mcp_muster_${tool}`, input],
  },
  opencode: {
    format: openaiChat,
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
    ours: (tool, input) => [`muster_${tool}`, input],
  },
};

export const names = (process.env.REAL_AGENTS ?? 'claude,codex,gemini').split(',');
export const only = (...wanted: string[]) => names.filter((name) => wanted.includes(name));

export const finish = (name: string, summary = 'Done.') => programs[name].ours('finish', { summary });
/** Where a person must be asked, Codex has only Muster's way to run a command. */
export const askToRun = (name: string, command: string) =>
  name === 'codex' ? programs.codex.ours('bash', { command }) : programs[name].run(command);

/** The script gets each request's conversation as text, and returns a call, a refusal with a `status`, or nothing. `routes` are fixed answers. */
async function startModel(format, script: (request: string) => unknown, routes = {}) {
  const model = { url: '', requests: [] as string[], keys: new Set(), tokens: 0, stop, start };
  const server = createServer(async (request, response) => {
    if (request.url in routes) return void response.end(JSON.stringify(routes[request.url]));
    // This makes Codex give up on WebSockets at once.
    if (request.method !== 'POST') return void response.writeHead(request.headers.upgrade ? 426 : 404).end();
    const body = JSON.parse((await text(request).catch(() => '')) || '{}');
    const conversation = JSON.stringify(body.contents ?? body.messages ?? body.input ?? []);
    // Titles and summaries are asked for on the side.
    const isWork = body.input ? !conversation.includes('very short title') : body.tools?.length > 0;
    if (isWork) {
      model.requests.push(conversation);
      const { 'x-api-key': key, 'x-goog-api-key': googleKey, authorization } = request.headers;
      model.keys.add(key ?? googleKey ?? authorization?.replace('Bearer ', ''));
    }
    const reply = isWork ? await script(conversation) : undefined;
    if (reply?.status)
      return void response
        .writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers })
        .end(JSON.stringify({ type: 'error', error: reply.error }));
    const used = isWork ? usageAfter(model.requests.length) : { fresh: 0, cached: 0, output: 0, total: 0 };
    model.tokens += used.total;
    const events = format(reply, used, body).map(
      (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
    );
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
  });
  function stop() {
    server.close().closeAllConnections();
  }
  async function start() {
    await once(server.listen(model.url ? Number(new URL(model.url).port) : 0, '127.0.0.1'), 'listening');
    model.url = `http://127.0.0.1:${server.address().port}`;
  }
  await start();
  onTestFinished(stop);
  return model;
}

/** The agent is its preset, and what `acp` and `agent` add. `env` and `files` get the model's address and the user's home. */
export async function withAgent(name: string, script, { acp, agent, env, files, config, routes, ...options } = {}) {
  expect(Object.keys(networkInterfaces()), 'Run this in a network namespace of its own.').toEqual(['lo']);
  const program = programs[name];
  const model = await startModel(program.format, Array.isArray(script) ? () => script.shift() : script, routes);
  const world = await createWorld({ config });
  Object.assign(world.env, (env ?? program.env)(model.url, world.userHome));
  writeFiles(world.userHome, { ...program.files?.(model.url), ...files?.(model.url) });
  const muster = await world.open(options);
  const preset = presets.find(({ id }) => id === name).acp;
  await muster.changeAgent('main', { acp: { ...preset, args: program.args ?? preset.args, ...acp }, ...agent });
  const start = (task = {}) => muster.submit({ tasks: [{ key: 'card', max_attempts: 1, ...task }] });
  return { world, muster, model, start };
}
