// Installs and compiles whatever is missing or out of date, so that `npm start`, `npm test` and `npm pack` work on a fresh clone.
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
const isStale = (output, inputs) => inputs.some((input) => changedAt(input) > changedAt(output));
// Standard output belongs to the command that follows. A global install from git passes its own flags down.
const npm = (...args) => execFileSync('npm', [...args, '--global=false', '--prefix=.'], { stdio: ['ignore', 2, 2] });

const installed = 'node_modules/.package-lock.json';
if (isStale(installed, ['package-lock.json']) || !changedAt('node_modules/typescript'))
  npm('ci', '--include=dev', '--ignore-scripts');

const compiled = 'dist/.compiled';
if (isStale(compiled, [installed, 'tsconfig.json', 'rolldown.config.js', ...within('src'), ...within('web')])) {
  rmSync('dist', { recursive: true, force: true });
  npm('run', 'compile');
  writeFileSync(compiled, '');
}
