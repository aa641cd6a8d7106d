import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path in the installed package, such as that of the bundled example. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const version: string = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;

/** Where the person was when they started Muster. `npm start` moves to the package's folder, and says where from. */
export function startFolder(env: Record<string, string | undefined>): string {
  return (resolve(packagePath('.')) === process.cwd() && env.INIT_CWD) || process.cwd();
}
