import type * as Fs from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

// Importing node:fs would load its promises and streams too, which --help does not need.
const { readFileSync }: typeof Fs = createRequire(import.meta.url)('node:fs');

/** A path in the installed package, such as that of the bundled example. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const packageText = (path: string) => readFileSync(packagePath(path), 'utf8');

export const version: string = JSON.parse(packageText('package.json')).version;

/** Where the person was when they started Muster. `npm start` moves to the package's folder, and says where from. */
export function startFolder(env: Record<string, string | undefined>): string {
  return (resolve(packagePath('.')) === process.cwd() && env.INIT_CWD) || process.cwd();
}
