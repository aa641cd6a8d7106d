// The outputs are those of the real programs, with shorter paths. test/toolchains has each one's answer to a 401.
import { expect, test } from 'vitest';
import { likelyRemedy } from './remedies.ts';

const remedyFor = (output: string, { hasNetwork = true, ...more } = {}) =>
  likelyRemedy({ command: 'npm test', output, exitCode: 1, timedOut: false, ...more }, hasNetwork)?.toString();

const outputs = {
  '`setup_env`': [
    'npm error code E401\nnpm error 401 Unauthorized - GET http://127.0.0.1:43025/a.tgz',
    'npm error code E403\nnpm error 403 Forbidden - GET http://127.0.0.1:43025/a.tgz',
    'error: GET http://127.0.0.1:34667/a.tgz - 401',
    'User for 127.0.0.1:45195: ERROR: Exception:\nEOFError: EOF when reading a line',
    "fatal: could not read Username for 'http://127.0.0.1:45195': No such device or address",
  ],
  'nope was not found': [
    'bash: line 1: nope: command not found',
    '> test\n> nope\nsh: 1: nope: not found',
    '/usr/bin/env: ‘nope’: No such file or directory',
    'nope\nmake: nope: No such file or directory\nmake: *** [Makefile:2: a] Error 127',
  ],
  'It writes to /usr/x, which': [
    "touch: cannot touch '/usr/x': Read-only file system",
    "Error: EROFS: read-only file system, mkdir '/usr/x'",
  ],
  'could not be reached': [
    'npm error request to http://own.example/x failed, reason: getaddrinfo EAI_AGAIN own.example',
    'error: DNSResolveFailed downloading package manifest x',
    '  cause: failed to lookup address information: Temporary failure in name resolution',
    "fatal: unable to access 'http://own.example/': Could not resolve host: own.example",
  ],
  'commit the lockfile': [
    'npm error The `npm ci` command can only install with an existing package-lock.json or',
    'npm error `npm ci` can only install packages when your package.json and package-lock.json are in sync.',
    ' ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with "frozen-lockfile" because pnpm-lock.yaml is not up to date',
    'error Your lockfile needs to be updated, but yarn was run with `--frozen-lockfile`.',
    '➤ YN0028: │ The lockfile would have been modified by this install, which is explicitly forbidden.',
    'error: lockfile had changes, but lockfile is frozen',
    'error: The lockfile at `uv.lock` needs to be updated, but `--locked` was provided.',
    'error: cannot update the lock file /work/Cargo.lock because --locked was passed to prevent this',
    'm.go:2:8: missing go.sum entry for module providing package own.example/x (imported by a); to add:',
  ],
  'dist/a.js has not been built': [
    "Error: Cannot find module '/work/dist/a.js'",
    "Error: Cannot find module '/var/lib/muster/work/dist/a.js'",
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find module '/work/dist/a.js' imported from /work/lib/b.js",
  ],
  'x cannot be found': [
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'x' imported from /work/lib/a.js",
    "ModuleNotFoundError: No module named 'x'",
    '/usr/bin/python3: No module named x',
    'bash: line 1: ./node_modules/.bin/x: No such file or directory',
  ],
  ".env is missing, since a task starts with committed files only. Name it under the board's `copy`": [
    'node: .env: not found',
    'bash: line 1: .env: No such file or directory',
    "Error: ENOENT: no such file or directory, open '.env'",
    'error: No environment file found at: `.env`',
  ],
  $MUSTER_PORT: [
    'Error: listen EADDRINUSE: address already in use :::3000',
    'OSError: [Errno 98] Address already in use',
  ],
  'another version': [
    'npm error code EBADENGINE\nnpm error engine Unsupported engine',
    ' ERR_PNPM_UNSUPPORTED_ENGINE  Unsupported environment (bad pnpm and/or Node.js version)',
    'error a@1.0.0: The engine "node" is incompatible with this module. Expected version "99". Got "24.16.0"',
    'warn: This version of pnpm requires at least Node.js v22.13',
    'go: go.mod requires go >= 1.99 (running go 1.26.3; GOTOOLCHAIN=local)',
    'error: rustc 1.95.0 is not supported by the following package:\n  a@0.1.0 requires rustc 1.200',
    'error: No interpreter found for Python >=3.99 in managed installations or search path',
  ],
  '`muster gc --caches`': [
    '[ERR_SQLITE_ERROR] file is not a database',
    "error SyntaxError: /home/.cache/yarn/v6/npm-a/node_modules/a/.yarn-metadata.json: Unexpected token 'j'",
    "➤ YN0018: │ @own/answer@npm:1.0.0: The remote archive doesn't match the expected checksum",
    'Error: Invalid package config /work/node_modules/@own/answer/package.json.',
    'Caused by:\n  failed to unpack package `answer v1.0.0 (registry `own`)`',
    'verifying own.example/answer@v1.0.0/go.mod: checksum mismatch',
  ],
};

test.each(Object.entries(outputs).flatMap(([remedy, all]) => all.map((output) => [output, remedy])))(
  '%j leads to %j',
  (output, remedy) => expect(remedyFor(output)).toContain(remedy),
);

test.each([
  'AssertionError: expected 401 Unauthorized to equal 200',
  "Error: Cannot find module './typo.js'",
  "Error: Cannot find module '/var/lib/muster/work/src/typo.js'",
  'npm warn EBADENGINE Unsupported engine\n1 test failed',
  'Error: process.env.KEY not found',
  '✓ reads .env\n✗ user not found',
  'x'.repeat(50_000),
])('a failure of the project itself gets no remedy: %#', (output) => expect(remedyFor(output)).toBeUndefined());

test('a command that passed gets no remedy', () => {
  expect(remedyFor('bash: line 1: nope: command not found', { exitCode: 0 })).toBeUndefined();
});

test('exit code 127 alone is a program that is out of sight', () => {
  expect(remedyFor('', { exitCode: 127 })).toContain('`commands.read_paths`');
});

test('with the network off, that is the cause, even of a timeout', () => {
  for (const timedOut of [false, true])
    expect(remedyFor('getaddrinfo EAI_AGAIN own.example', { hasNetwork: false, timedOut })).toContain(
      'commands.network',
    );
});

test('a timeout is told apart from watch mode', () => {
  const timeout = { exitCode: null, timedOut: true };
  expect(remedyFor(' PASS  Waiting for file changes...', timeout)).toContain('is in watch mode');
  expect(remedyFor('', { ...timeout, command: 'jest --watchAll' })).toContain('is in watch mode');
  expect(remedyFor('', { ...timeout, command: 'jest --watchAll=false' })).toContain('`timeout_seconds`');
});
