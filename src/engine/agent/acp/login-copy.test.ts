import {
  existsSync,
  lstatSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { temporaryFolder, writeFiles } from '../../../../test/support/files.ts';
import { LoginCopy } from './login-copy.ts';

const login = (access: string, more = {}) => ({ key: null, tokens: { access, expires: 1 }, ...more });
const read = (path: string) => JSON.parse(readFileSync(path, 'utf8'));
const save = (path: string, value: object) => writeFileSync(path, JSON.stringify(value));

function withFiles() {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const root = realpathSync(temporaryFolder());
  writeFiles(root, { 'user/auth.json': JSON.stringify(login('first')), 'one/x': '', 'two/x': '' });
  const [users, one, two] = ['user', 'one', 'two'].map((folder) => join(root, folder, 'auth.json'));
  return { root, users, one, two, look: () => vi.advanceTimersByTime(1000) };
}

test('tokens that one program renews reach the user and the other programs, and no copy stays', () => {
  const { users, one, two, look } = withFiles();
  const copies = [new LoginCopy(users, one), new LoginCopy(users, two)];
  save(one, login('second'));
  look();
  expect([read(users), read(two)]).toEqual([login('second'), login('second')]);
  save(two, login('third'));
  for (const copy of copies) copy.close();
  expect([read(users), existsSync(one), existsSync(two)]).toEqual([login('third'), false, false]);
});

test.each([
  ['adds a key', JSON.stringify(login('first', { key: 'secret', command: 'run me' }))],
  ['empties the tokens', JSON.stringify(login(''))],
  ['logs out', '{}'],
  ['is cut short', '{"tokens": {"access": "sec'],
])("a copy that %s leaves the user's file as it is", (_, text) => {
  const { users, one } = withFiles();
  const before = readFileSync(users, 'utf8');
  const copy = new LoginCopy(users, one);
  writeFileSync(one, text);
  copy.close();
  expect(readFileSync(users, 'utf8')).toBe(before);
});

test('what the user does comes first: a new login wins, and one that was removed stays so', () => {
  const { users, one, look } = withFiles();
  const copy = new LoginCopy(users, one);
  save(one, login('renewed'));
  save(users, login('another'));
  look();
  expect([read(users), read(one)]).toEqual([login('another'), login('another')]);
  rmSync(users);
  save(one, login('renewed'));
  copy.close();
  expect(existsSync(users)).toBe(false);
});

test.each([
  [1, 'renewed'],
  [-1, 'first'],
])('of the file and a copy that a crash has left, the later one counts (%d)', (later, access) => {
  const { users, one } = withFiles();
  save(one, login('renewed'));
  utimesSync(users, 100, 100);
  utimesSync(one, 100 + later, 100 + later);
  new LoginCopy(users, one).close();
  expect(read(users)).toEqual(login(access));
});

test("a link in the copy's place is neither read nor written through", () => {
  const { users, one, two, look } = withFiles();
  const copy = new LoginCopy(users, one);
  save(two, login('elsewhere'));
  rmSync(one);
  symlinkSync(two, one);
  look();
  expect(read(users)).toEqual(login('first'));
  save(users, login('second'));
  look();
  expect([read(two), lstatSync(one).isFile()]).toEqual([login('elsewhere'), true]);
  copy.close();
});
