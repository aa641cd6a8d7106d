import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder, writeFiles } from './files.ts';

/** A script in the place of a program, and the PATH on which it comes first. */
export function standInFor(program: string, script: string) {
  const folder = temporaryFolder();
  writeFiles(folder, { [program]: `#!/bin/bash\n${script}\n` });
  chmodSync(join(folder, program), 0o755);
  return { path: join(folder, program), PATH: `${folder}:${process.env.PATH}` };
}
