import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillText, withBomAndCrlf, writeFiles } from '../../support/files.ts';
import { bash, call, say, write } from '../../support/model.ts';
import { needs } from '../../support/needs.ts';
import { createWorld } from '../../support/world.ts';

const pathIn = (prompt: string, name: string) => new RegExp(`- ${name} \\((.*?)\\):`).exec(prompt)[1];

test('the prompt has names and descriptions, and the body is read on demand but cannot be changed', async () => {
  needs('bubblewrap');
  const world = await createWorld({
    files: { '.claude/skills/csv/SKILL.md': skillText('csv', 'The project: its own.') },
  });
  writeFiles(world.root, {
    'shared/SKILL.md': withBomAndCrlf(skillText('周报')),
    'shared/run.sh': 'echo from the script',
  });
  writeFiles(world.home, {
    'skills/csv/SKILL.md': skillText('CSV', 'Shadowed.'),
    'skills/bad/SKILL.md': '---\nname: bad\nmetadata:\n  a: b: c\n---',
    'skills/quiet/skill.md': skillText('quiet', 'Only when named.', 'disable-model-invocation: true\n'),
    'keys.json': '{}',
  });
  symlinkSync(join(world.root, 'shared'), join(world.home, 'skills/linked'));
  world.model.on('card', [
    ({ system }) => {
      const path = pathIn(system, '周报');
      return [
        call('read', { path }),
        call('read', { path: pathIn(system, 'csv') }),
        bash(`cd "$(dirname ${path})"; bash run.sh; touch x; ls ${world.home}/keys.json ${world.repo}/.git/config`),
        write(path, ''),
      ];
    },
  ]);
  const muster = await world.open();
  const { warnings } = await muster.submit({ tasks: [{ key: 'card', skills: ['Quiet', 'absent'] }] });
  await muster.settled();

  const [{ system, brief }, { results }] = world.model.requestsFor('card');
  expect(system.match(/^- \S+ \(\/.*/gm).map((line) => line.replace(/ \(.*\)/, ''))).toEqual([
    '- csv: The project: its own.',
    '- 周报: About 周报.',
  ]);
  expect(system).not.toContain('The steps');
  expect(brief).toMatch(/# Skills for this task[\s\S]*- quiet /);
  expect(results).toEqual(
    [
      /steps of 周报/,
      /steps of csv/,
      /^from the script\n.*Read-only.*\n.*No such file.*\n.*No such file/,
      /read-only/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(warnings).toEqual([expect.stringContaining('"absent" is not installed')]);
  const { items, broken } = await muster.call('listSkills', { query: { board: muster.board.id } });
  expect(items.map(({ name, source }) => `${name} ${source}`)).toEqual(['csv repository', '周报 home', 'quiet home']);
  expect(broken).toMatchObject([{ message: expect.stringMatching(/bad\/SKILL.md:4: .*quotes/) }]);
});

test("an agent gets only the skills and tools that are chosen for it, and a chat none of a project's", async () => {
  const world = await createWorld({ files: { '.agents/skills/a/SKILL.md': skillText('project') } });
  writeFiles(world.home, { 'skills/one/SKILL.md': skillText('one'), 'skills/two/SKILL.md': skillText('two') });
  const muster = await world.open();
  await muster.changeAgent('main', { skills: ['two', 'project'], tools: ['read'] });
  world.model.otherwise(() => say('Hello.'));
  await muster.message('Hi');
  const [{ system, body }] = world.model.requests;
  expect(system.match(/^- \S+(?= \(\/)/gm)).toEqual(['- two']);
  expect(body.tools.map((tool) => tool.function.name)).toEqual(['read']);
});

test('a skill that links to the checkout opens nothing of it', async () => {
  needs('bubblewrap');
  const world = await createWorld({
    files: { 'SKILL.md': skillText('whole'), '.gitignore': 'secret\n', secret: 'made up', '.claude/skills/.keep': '' },
  });
  symlinkSync('../..', join(world.repo, '.claude/skills/whole'));
  world.model.on('card', [bash(`cat ${world.repo}/secret`)]);
  await world.run({ tasks: [{ key: 'card' }] });
  expect(world.model.requestsFor('card')[1].last).toContain('No such file');
});
