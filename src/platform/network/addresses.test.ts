import { expect, test } from 'vitest';
import { isPublic, mayConnect } from './addresses.ts';

test.each([
  ...[
    '127.0.0.1',
    '127.8.8.8',
    '0.0.0.0',
    '10.1.2.3',
    '172.16.0.1',
    '172.31.255.255',
    '192.168.1.1',
    '169.254.169.254',
    '100.64.0.1',
  ],
  ...[
    '224.0.0.1',
    '255.255.255.255',
    '::',
    '::1',
    'fe80::1',
    'fd00::1',
    'ff02::1',
    '::ffff:10.0.0.1',
    '::ffff:7f00:1',
    '::7f00:1',
  ],
  ...['64:ff9b::a00:1', '2002:a00:1::'],
])('%s is not public', (address) => expect(isPublic(address)).toBe(false));

test.each(['93.184.216.34', '172.32.0.1', '2606:2800:220:1::1', '::ffff:93.184.216.34'])('%s is public', (address) =>
  expect(isPublic(address)).toBe(true),
);

test.each([
  ['Wiki.lan', true],
  ['wiki.lan:443', true],
  ['wiki.lan:80', false],
  ['10.0.0.0/8', true],
  ['10.0.0.7', true],
  ['10.1.0.0/16', false],
  ['fd00::/8', false],
  ['lan', false],
])('allowing %s: %s', (entry, expected) =>
  expect(mayConnect(new URL('https://wiki.lan/page'), '10.0.0.7', [entry])).toBe(expected),
);
