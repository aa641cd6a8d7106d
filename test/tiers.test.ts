import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../src/platform/package-info.ts';
import { temporaryFolder, writeFiles } from './support/files.ts';

const tiers = [
  'contract/a.ts',
  'platform/x/a.ts',
  'engine/x/a.ts',
  'features/x/a.ts',
  'app.ts',
  'interfaces/x/a.ts',
].map((path) => `src/${path}`);
const web = 'web/x/a.ts';

test('the linter refuses every import from a lower tier, and no other', () => {
  const folder = temporaryFolder();
  const importOf = (from: string, to: string) => `import './${relative(dirname(from), to)}';\n`.replace('./../', '../');
  const sources = [...tiers, web].map((from) => [from, tiers.map((to) => importOf(from, to)).join('')]);
  writeFiles(folder, {
    ...Object.fromEntries(sources),
    'biome.json': readFileSync(packagePath('biome.json')),
    '.gitignore': '',
  });

  const lint = ['lint', '--reporter=github', '--max-diagnostics=none', '--vcs-enabled=false', 'src', 'web'];
  const { stdout } = spawnSync(packagePath('node_modules/.bin/biome'), lint, { cwd: folder, encoding: 'utf8' });
  const refused = [...stdout.matchAll(/noRestrictedImports,file=.*?((?:src|web)\/.*?),line=(\d+)/g)].map(
    ([, from, line]) => `${from} → ${tiers[line - 1]}`,
  );
  expect(refused.sort()).toEqual(
    [...tiers, web]
      .flatMap((from, index) => tiers.slice((index % tiers.length) + 1).map((to) => `${from} → ${to}`))
      .sort(),
  );
});
