#!/usr/bin/env node
import module from 'node:module';
import { fileURLToPath } from 'node:url';

// Importing node:fs would load its promises and streams too, which --help does not need.
const { existsSync } = module.createRequire(import.meta.url)('node:fs');
const main = new URL('../dist/cli/main.js', import.meta.url);
if (!existsSync(main)) {
  console.error('Muster is not built yet. In its folder, run: npm ci && npm run compile');
  process.exit(1);
}
// From Node 22 on, compiled code is kept for the next start. It stays in the package, out of other users' reach.
module.enableCompileCache?.(fileURLToPath(new URL('../dist/compile-cache', import.meta.url)));
await import(main.href);
