import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test/support/files.ts';
import { Plan } from '../../contract/plan.ts';
import { readDocument } from './document.ts';

function readPlan(content: string | Buffer) {
  const path = join(temporaryFolder(), 'plan.yaml');
  writeFileSync(path, content);
  return readDocument(path, Plan);
}

const CLEAN = `tasks:
  - key: 解析
    priority: high
    description: |
      One.
      Two.
  - key: "1.10"
    after: [解析]
    checks: [{ shell: npm test, timeout_seconds: 600 }]
`;

test.each([
  ['a BOM', `\ufeff${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['blank lines and empty keys', `\n\n${CLEAN}    model:\n\n`],
  ['capitals in a value', CLEAN.replace('high', 'High')],
  ['one parent without a list', CLEAN.replace('[解析]', '解析')],
  ['a key that looks like a number', CLEAN.replace('"1.10"', '1.10')],
  ['a check in short', CLEAN.replace(/\[\{.*/, 'npm test')],
])('a plan with %s reads like a clean one', (_, content) => {
  expect(readPlan(content)).toEqual(readPlan(CLEAN));
});

test('JSON reads like YAML, with tabs too', () => {
  expect(readPlan(JSON.stringify(readPlan(CLEAN), null, '\t'))).toEqual(readPlan(CLEAN));
});

const task = (line: string) => `tasks:\n  - key: a\n    ${line}\n`;

test.each([
  ['tasks:\n- {key: a, after: c}\n- {key: b, after: a}\n- {key: c, after: b}', /:2: .*a → c → b → a/],
  [task('after: a'), /:3: .*a → a/],
  ['tasks:\n- key: parser\n- key: b\n  after: [parsr]', /:4: .*Unknown parent "parsr".*Did you mean "parser"/],
  ['tasks:\n- key: a\n- key: b\n- key: c\n  after: a, b', /:5: .*\[a, b\]/],
  ['tasks:\n- key: a\n- key: a', /:3: .*Duplicate key "a"/],
  [task('chekcs: []'), /:3: .*Unknown key "chekcs". Did you mean "checks"/],
  [task('depends_on: b'), /:3: .*go under "after"/],
  [task('priority: top'), /:3: .*urgent, high, normal, low/],
  [task('title: Fix: this'), /:3: .*put it in quotes/],
  [task('checks:\n    - ! grep x y'), /:4: .*leading "!"/],
  [task('key: b'), /:3: .*duplicate key/],
  [`\`\`\`yaml\n${task('')}\`\`\``, /:1: .*code fence/],
  ['// mine\n{"tasks": []}', /:1: Comments/],
  [task('title：修复\n    run: ls'), /:3: .*full-width colon/],
  [task('description: Fix issue #12 now'), /:3: .*"#12 now" as a comment/],
  [task('checks:\n    - [ -f x ]'), /:4: .*must be quoted/],
  ['- key: a', /:1: .*found a list.*tasks/],
  ['', /:1: tasks: This is required/],
  [Buffer.from('\ufefftasks: []', 'utf16le'), /not UTF-8/],
])('refuses %j with its line and cause', (content, message) => {
  expect(() => readPlan(content)).toThrow(message);
});
