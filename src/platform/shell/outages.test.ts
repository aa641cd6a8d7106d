import { expect, test } from 'vitest';
import { networkFailureIn, shortageIn } from './outages.ts';

const HOST = 'packages.example.com';

// As npm, pnpm, uv, go and git print them.
test.each([
  [
    `npm error code EAI_AGAIN\nnpm error request to http://${HOST}/a failed, reason: getaddrinfo EAI_AGAIN ${HOST}`,
    HOST,
  ],
  [`[ERR_PNPM_META_FETCH_FAIL] GET http://${HOST}/a: fetch failed\n\nThis error happened while installing`, HOST],
  [`error: Failed to fetch: \`http://${HOST}/simple/six/\`\n  cause: Connection refused (os error 111)`, HOST],
  [`go: a@v1.0.0: Get "http://${HOST}/a/@v/v1.0.0.info": dial tcp: lookup ${HOST} on 10.0.0.1:53: no such host`, HOST],
  [`fatal: unable to access 'http://${HOST}/a.git/': Could not resolve host: ${HOST}`, HOST],
  ['npm error code E503', undefined],
])('%j is a failure of the network', (output, host) => {
  expect(networkFailureIn(output)).toEqual({ line: expect.any(String), host });
});

test.each([
  'npm error code E404\nnpm error 404 Not Found - GET https://packages.example.com/nope',
  'npm error code E401',
  'npm warn network request to https://packages.example.com failed, reason: ECONNRESET\nsrc/a.ts(1,1): error TS2304',
  `getaddrinfo EAI_AGAIN packages.example.com${'\ncompiling'.repeat(100)}\nerror: could not compile`,
])('a set-up that failed for a reason of its own is no outage: %#', (output) => {
  expect(networkFailureIn(output)).toBeUndefined();
});

test.each([
  'git could not be started in / (spawn git EAGAIN). Check that git is installed',
  'spawn ENOMEM',
  'bash: fork: retry: Resource temporarily unavailable',
  'sh: 1: Cannot fork',
  'error: cannot fork() for git-upload-pack: Resource temporarily unavailable',
  'fatal: unable to create threaded lstat: Resource temporarily unavailable',
  'bwrap: Creating new namespace failed: Resource temporarily unavailable',
  "bwrap: Can't fork for pid 1: Cannot allocate memory",
  "EMFILE: too many open files, open '/a'",
])('%j is a shortage', (output) => expect(shortageIn(output)).toBeDefined());

test.each(['read: Resource temporarily unavailable', 'JavaScript heap out of memory', 'spawn git ENOENT'])(
  '%j is none',
  (output) => expect(shortageIn(output)).toBeUndefined(),
);
