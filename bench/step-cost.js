// What one agent step costs on PostgreSQL: how long it holds the write lock that all hosts share, and how long it takes a worker.
// Run `npm run compile` first, and set MUSTER_DATABASE_URL to an empty database.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { openApp } from '../dist/app.js';
import { Client } from '../dist/contract/client.js';
import { listen } from '../dist/interfaces/http/server.js';
import { Home } from '../dist/platform/config/home.js';

const [STEPS, ROUNDS] = [100, 3];
if (!process.env.MUSTER_DATABASE_URL) throw new Error('Set MUSTER_DATABASE_URL to an empty database.');

const inputs = { read: () => ({ path: 'file' }), write: (step) => ({ path: 'file', content: String(step) }) };
let [tool, marks, lock] = ['', [], { ms: 0, count: 0 }];
const model = createServer(async (request, response) => {
  const step = (await json(request)).messages.filter(({ role }) => role === 'assistant').length;
  marks.push({ at: performance.now(), ...lock });
  const [name, input] = step < STEPS ? [tool, inputs[tool](step)] : ['finish', { summary: 'Done.' }];
  const delta = {
    tool_calls: [{ index: 0, id: `c${step}`, type: 'function', function: { name, arguments: JSON.stringify(input) } }],
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: 'tool_calls' }] })}\n\n`);
});
await once(model.listen(0, '127.0.0.1'), 'listening');

const env = { ...process.env, MUSTER_HOME: mkdtempSync(join(tmpdir(), 'muster-bench-')) };
const providers = { instant: { base_url: `http://127.0.0.1:${model.address().port}/v1` } };
writeFileSync(new Home(env).configFile, JSON.stringify({ providers, default_model: 'instant/model' }));
const site = await listen(new Home(env), {});
const server = await openApp({ env, work: { slots: 0, git: site.git, onFault: console.error } });
site.serve(server);
const worker = await openApp({
  env,
  home: new Home(env, 1),
  work: { slots: 1, role: 'worker', onFault: console.error },
});

// From the moment that a transaction has the lock, until it has committed.
const { db } = worker.engine;
const transact = db.transact.bind(db);
db.transact = async (work) => {
  let since;
  const result = await transact((tx) => {
    since = performance.now();
    return work(tx);
  });
  lock = { ms: lock.ms + performance.now() - since, count: lock.count + 1 };
  return result;
};

const client = new Client(site);
const board = await client.call('createBoard', { body: { name: 'bench' } });
const rounds = { read: [], write: [] };
for (let round = 0; round < ROUNDS; round++) {
  for (tool of Object.keys(rounds)) {
    marks = [];
    const { plan_id } = await client.call('submitPlan', {
      id: board.id,
      body: { setup: 'echo 1 > file', tasks: [{ key: tool }] },
    });
    while ((await client.call('getPlan', { id: plan_id })).active) await sleep(500);
    const each = (figure) => (marks[STEPS][figure] - marks[0][figure]) / STEPS;
    rounds[tool].push({ step_ms: each('at'), lock_ms: each('ms'), transactions: each('count') });
  }
}
const median = (name, figure) =>
  Number(
    rounds[name]
      .map((round) => round[figure])
      .sort((a, b) => a - b)
      [ROUNDS >> 1].toFixed(1),
  );
console.table(
  Object.keys(rounds).map((name) => ({
    tool: name,
    ...Object.fromEntries(Object.keys(rounds[name][0]).map((figure) => [figure, median(name, figure)])),
  })),
);

for (const part of [worker, server, site]) await part.close();
model.close().closeAllConnections();
rmSync(env.MUSTER_HOME, { recursive: true });
