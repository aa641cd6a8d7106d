import { expect, test } from 'vitest';
import { reportFailure } from './failure-report.ts';

test.for([
  ['TAP', 'ok 1 - fine\n    not ok 2 - adds up\nnot ok 3 - later # TODO', ['adds up']],
  ['Node', '✔ fine (1ms)\n✖ adds up (2.5ms)\n✖ failing tests:\n✖ adds up (2.5ms)', ['adds up']],
  ['Jest', 'PASS a.test.js\nFAIL b.test.js (5.1 s)\n  ● sums › adds up\n  ● Console', ['b.test.js', 'sums › adds up']],
  [
    'Vitest',
    ' ✓ a.test.ts (1 test) 3ms\n   × adds up 4ms\n FAIL  b.test.ts > adds up',
    ['adds up', 'b.test.ts > adds up'],
  ],
  ['Mocha', '    ✔ fine\n    1) adds up', ['adds up']],
  ['pytest', 'a.py::fine PASSED\nFAILED b.py::test_sum - assert 1 == 2', ['b.py::test_sum']],
  ['unittest', 'FAIL: test_sum (b.Sums)\nFAILED (failures=1)', ['test_sum (b.Sums)']],
  ['cargo', 'test fine ... ok\ntest sums::adds ... FAILED', ['sums::adds']],
  ['go', '--- PASS: TestFine (0.00s)\n--- FAIL: TestSum (0.01s)\nFAIL', ['TestSum']],
  ['tsc', "src/a.ts(3,7): error TS2322: Type 'string' is not a number.", ['src/a.ts']],
])('the failing tests of %s are named, and the passing ones are left out', ([, output, names]) => {
  const report = reportFailure(output.replaceAll('\n', '\r\n'));
  expect(report.names).toEqual(names);
  expect(report.excerpt).not.toMatch(/fine/i);
});

test('of a long output in no known format, the complaints and the end are kept', () => {
  const filler = Array.from({ length: 500 }, (_, index) => `step ${index}`);
  const { excerpt } = reportFailure([...filler, 'Error: no such table', ...filler, 'giving up'].join('\n'));
  expect(excerpt).toMatch(/^\[…\]\nError: no such table\nstep 0\n[\s\S]*\[…\][\s\S]*giving up$/);
  expect(excerpt.split('\n').length).toBeLessThan(40);
});

test("a long list of a linter's errors keeps the name of their file", () => {
  const errors = Array.from({ length: 500 }, (_, line) => `  ✖ ${line}:8  Expression expected.`);
  const { excerpt } = reportFailure(['> lint', '', '  types/http.d.ts', ...errors].join('\n'));
  expect(excerpt).toMatch(/^\[…\]\n {2}types\/http\.d\.ts\n {2}✖ 0:8/);
});
