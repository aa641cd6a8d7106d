// The scripted model, in a process of its own. The model's id chooses what it does.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const finish = ['finish', { summary: 'Done.' }];

/**
 * The parent makes its worktree, and takes a moment to decide, as any model does. It reports how long it was from its
 * call until the sub-agent's command had run, and until it had the result.
 */
async function fork(_, turn, body) {
  const elapsed = () => performance.now() - fork.since;
  if (body.includes('# Your assignment')) {
    if (turn === 0) return ['bash', { command: 'echo changed > d0/f0' }];
    fork.untilRun = elapsed();
    return finish;
  }
  if (turn === 0) return ['bash', { command: 'sleep 1' }];
  if (turn === 2) return ['finish', { summary: JSON.stringify([fork.untilRun, elapsed()]) }];
  await sleep(500);
  fork.since = performance.now();
  return ['delegate', { mode: 'batch', tasks: [{ prompt: 'Change one file.' }] }];
}

/** Writes the file and runs the command that its task names. Sent back, it keeps both sides of the shared file. */
function obey(_, turn, body) {
  const [, path, key, command] = /Write (work\/(\w+))\.(?: Then run `(.+?)`)?/.exec(body);
  if (turn === 0) return ['write', { path, content: `${key}\n` }];
  if (turn === 1 && command) return ['bash', { command }];
  const isSentBack = body.includes('could not land', body.lastIndexOf('"role":"assistant"'));
  // The comment keeps a later resolution from counting as a repeated call.
  return isSentBack ? ['bash', { command: `sed -i -E '/^[<=>]{7}/d' shared # ${turn}` }] : finish;
}

const scripts = {
  instant: () => finish,
  slow: () => sleep(200, finish),
  // An agent that repeats one call exactly is stopped.
  steps: (steps, turn) => (turn < Number(steps) ? ['read', { path: 'file', limit: 100 + turn }] : finish),
  ask: () => ['interactive_feedback', { question: 'Go on?' }],
  fork,
  obey,
};

const chunk = (delta, finish_reason, usage) =>
  `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`;

const server = createServer(async (request, response) => {
  if (request.method === 'GET') return response.writeHead(404).end();
  const body = await text(request);
  const [, name, argument] = /"model":"(\w+)-?(\w*)"/.exec(body);
  const streams = body.includes('"stream":true');
  response.writeHead(200, { 'content-type': streams ? 'text/event-stream' : 'application/json' });
  if (name === 'talk') {
    const timer = setInterval(() => response.write(chunk({ content: 'word ' })), 50);
    return response.on('close', () => clearInterval(timer));
  }
  const turn = body.split('"role":"assistant"').length - 1;
  const [tool, input] = await scripts[name](argument, turn, body);
  const call = {
    index: 0,
    id: `call${turn}`,
    type: 'function',
    function: { name: tool, arguments: JSON.stringify(input) },
  };
  const [message, usage] = [
    { role: 'assistant', tool_calls: [call] },
    { prompt_tokens: 100, completion_tokens: 10 },
  ];
  return response.end(
    streams
      ? `${chunk(message, 'tool_calls', usage)}data: [DONE]\n\n`
      : JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'tool_calls' }], usage }),
  );
});
server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }, () =>
  process.send(`http://127.0.0.1:${server.address().port}/v1`),
);
process.on('disconnect', () => process.exit());
