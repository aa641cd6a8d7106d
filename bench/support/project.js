// A small project, and agent tasks for it that the model's script `obey` carries out.
import { execFileSync } from 'node:child_process';

export const projectFiles = {
  '.gitignore': 'node_modules/\n',
  'package.json': '{ "name": "project", "version": "1.0.0" }\n',
  'package-lock.json': '{ "name": "project", "version": "1.0.0", "lockfileVersion": 3, "packages": {} }\n',
  shared: '',
};

/** It writes its key to a file of its own, and then runs the command, if there is one. */
export const writing = (key, command) => ({
  key,
  model: 'scripted/obey',
  description: `Write work/${key}.${command ? ` Then run \`${command}\`` : ''}`,
});

const appendBy = (key) => `echo ${key} >>shared`;
export const sharing = (key) => writing(key, appendBy(key));

/** Asks git, and not Muster. The shared file must have one line of each task that appended to it, and no other. */
export function assertOnMain(repo, tasks) {
  const linesOf = (path) => execFileSync('git', ['show', `main:${path}`], { cwd: repo, encoding: 'utf8' }).split('\n');
  const expect = (path, keys) => {
    const lines = linesOf(path).filter(Boolean);
    if (lines.toSorted().join() !== keys.toSorted().join())
      throw new Error(`On main, ${path} has [${lines}] and not [${keys}].`);
  };
  for (const { key } of tasks) expect(`work/${key}`, [key]);
  const sharers = tasks.filter(({ key, description }) => description.includes(appendBy(key))).map(({ key }) => key);
  expect('shared', sharers);
}
