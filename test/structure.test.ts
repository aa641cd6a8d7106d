import { isAscii } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findCycle } from '../src/contract/graph.ts';
import { packagePath } from '../src/platform/package-info.ts';

function sourcesOf(tier: string): [path: string, text: string][] {
  return readdirSync(packagePath(`src/${tier}`), { recursive: true })
    .filter((path) => /(?<!\.test)\.ts$/.test(path))
    .map((path) => [path, readFileSync(packagePath(`src/${tier}/${path}`), 'utf8')]);
}

/** The files at the top of a tier count as one folder. */
const folderOf = (path: string) => (path.includes('/') ? path.split('/')[0] : '.');

test.each(['engine', 'features'])('no folders of %s need each other, not even for a type', (tier) => {
  const needs = new Map<string, string[]>();
  for (const [path, text] of sourcesOf(tier)) {
    const imported = [...text.matchAll(/(?:from |import\(|module )'(\.[^']+)'/g)].map(([, to]) =>
      join(dirname(path), to),
    );
    const others = imported.map(folderOf).filter((folder) => folder !== '..' && folder !== folderOf(path));
    needs.set(folderOf(path), [...(needs.get(folderOf(path)) ?? []), ...others]);
  }
  expect([...needs.values()].flat().length).toBeGreaterThan(50);
  expect(findCycle(needs, [...needs.keys()])).toBeUndefined();
});

test('the engine reads the kind of a run in one place, to look it up', () => {
  const readers = sourcesOf('engine').filter(([, text]) => /\bwork\.kind\b|\bkind\b.*\} = \S*\bwork;/.test(text));
  expect(readers.map(([path]) => path)).toEqual(['engine.ts']);
});

test('every folder of features is one line of app.ts', () => {
  const app = readFileSync(packagePath('src/app.ts'), 'utf8');
  const imported = [...app.matchAll(/from '\.\/features\/(.*)'/g)].map(([, path]) => path);
  expect(imported).toEqual(readdirSync(packagePath('src/features')).map((folder) => `${folder}/feature.ts`));
});

test('--help loads no package but commander', () => {
  const [files, packages] = [new Set([packagePath('src/interfaces/cli/main.ts')]), new Set<string>()];
  for (const file of files)
    for (const [, name] of readFileSync(file, 'utf8').matchAll(/^import (?!type )[^']*'(.*)';/gm))
      if (name.startsWith('.')) files.add(join(dirname(file), name));
      else if (!name.startsWith('node:')) packages.add(name);
  expect([...packages]).toEqual(['commander']);
});

test('the built command is all ASCII, since one other character doubles the memory of its file', () => {
  const files = readdirSync(packagePath('dist/cli'));
  expect(files.length).toBeGreaterThan(10);
  expect(files.filter((name) => !isAscii(readFileSync(packagePath(`dist/cli/${name}`))))).toEqual([]);
});
