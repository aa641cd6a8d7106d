import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A path in the installed package, such as that of the bundled example. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const version: string = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')).version;
