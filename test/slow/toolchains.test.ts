// This machine's real toolchains and registries, inside the sandbox.
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';

test.each([
  ['npm installs a package', `npm init -y && npm install --no-audit ms@2.1.3 && node -p "require('ms')('1m')"`],
  [
    'pip installs a package',
    `python3 -m venv /tmp/v && /tmp/v/bin/pip install -q six 2>&1 && /tmp/v/bin/python -c 'import six; print(60000)'`,
  ],
  [
    'cargo builds a program',
    `cargo init -q --vcs none --name app && echo 'fn main() { println!("{}", 60 * 1000) }' > src/main.rs && cargo run -q`,
  ],
])('%s, which then runs', async (_, run) => {
  const world = await createWorld();
  world.env = { ...process.env, ...world.env, HOME: process.env.HOME };
  const { json } = await world.cli('run', world.planFile({ tasks: [{ key: 'card', run, max_attempts: 1 }] }), '--json');
  expect(json.tasks).toMatchObject([{ error: null, result: expect.stringMatching(/60000$/) }]);
});
