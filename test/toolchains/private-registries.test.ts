// A registry that demands a token, which one sandbox is given and the others are not.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { likelyRemedy } from '../../src/platform/shell/remedies.ts';
import { sandboxesIn } from '../support/sandbox.ts';
import { projects, worldWith } from './projects.ts';
import { startRegistry } from './registry.ts';

const TOKEN = 'made-up-7f3a9c';
const REFERENCE = `\${OWN_TOKEN}`;

const npmrc = (token: string) => (url: string) => ({
  '.npmrc': `@own:registry=${url}\nregistry=${url}\n${url.slice('http:'.length)}:_authToken=${token}\n`,
});
const yarnrc = (login: string) => (url: string) => ({
  '.yarnrc.yml': `unsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\nnpmScopes:\n  own:\n    npmRegistryServer: "${url}"\n    npmAlwaysAuth: true\n    ${login}\n`,
});
const bunfig = (token: string) => (url: string) => ({
  '.bunfig.toml': `[install.scopes]\nown = { url = "${url}", token = "${token}" }\n`,
});
const own = () => ({ OWN_TOKEN: TOKEN });

test.each([
  ['npm', 'a reference in .npmrc', npmrc(REFERENCE), own],
  ['npm', 'the token in .npmrc', npmrc(TOKEN), own],
  ['pnpm-10', 'the token in .npmrc', npmrc(TOKEN), own],
  ['pnpm-11', 'the token in auth.ini', (url) => ({ '.config/pnpm/auth.ini': npmrc(TOKEN)(url)['.npmrc'] }), own],
  ['pnpm-12', 'a reference in .npmrc', npmrc(REFERENCE), own],
  ['yarn-classic', 'a reference in .npmrc', npmrc(REFERENCE), own],
  ['yarn-berry', 'a reference in .yarnrc.yml', yarnrc(`npmAuthToken: "${REFERENCE}"`), own],
  ['yarn-berry', 'a password in .yarnrc.yml', yarnrc(`npmAuthIdent: "me:${TOKEN}"`), own],
  ['bun', 'the token in .bunfig.toml', bunfig(TOKEN), own],
  ['bun', 'a reference in .npmrc', npmrc(REFERENCE), own],
  ['pip', 'its own variable', projects.pip.settings, (url) => ({ PIP_INDEX_URL: url.replace('//', `//me:${TOKEN}@`) })],
  [
    'uv',
    'its own variables',
    projects.uv.settings,
    () => ({ UV_INDEX_OWN_USERNAME: 'me', UV_INDEX_OWN_PASSWORD: TOKEN }),
  ],
  ['cargo', 'its own variable', projects.cargo.settings, () => ({ CARGO_REGISTRIES_OWN_TOKEN: TOKEN })],
])('%s logs in with %s, in one sandbox alone', async (name, _, settings, variablesFor) => {
  const { kind, files, lock, install, check } = projects[name];
  const registry = await startRegistry(kind, TOKEN);
  const world = await worldWith(name, files, settings(registry.url));
  const variables = variablesFor(registry.url);
  Object.assign(world.env, variables);
  await world.asUser(`${lock} && git clean -qfdX`, { CARGO_REGISTRY_GLOBAL_CREDENTIAL_PROVIDERS: 'cargo:token' });
  const run = await sandboxesIn(world);

  const refused = await run(install);
  expect(refused.exitCode).not.toBe(0);
  expect(String(likelyRemedy(refused, true)), refused.output).toContain('setup_env');

  const given = await run(install, { variables: Object.keys(variables) });
  expect(given.exitCode, given.output).toBe(0);
  expect(spawnSync('grep', ['-rlF', TOKEN, world.home], { encoding: 'utf8' })).toMatchObject({ status: 1, stdout: '' });

  const later = await run(`${check.split(' && ')[0]} && ! { env; cat ~/.npmrc; } | grep -e OWN_TOKEN -e ${TOKEN}`);
  expect(later.exitCode, later.output).toBe(0);
});
