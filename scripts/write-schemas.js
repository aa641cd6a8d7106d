import { writeFileSync } from 'node:fs';
import { jsonSchemaOf } from '../dist/contract/json-schemas.js';

for (const name of ['plan', 'config'])
  writeFileSync(
    new URL(`../dist/${name}.schema.json`, import.meta.url),
    `${JSON.stringify(jsonSchemaOf(name), null, 2)}\n`,
  );
