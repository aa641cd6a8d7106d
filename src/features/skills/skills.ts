// Agent Skills: folders with a SKILL.md. One that has a "pipeline_spec" is a template instead.

import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { WordedError, wordsOf } from '../../contract/errors.ts';
import { text } from '../../contract/input.ts';
import { line } from '../../contract/plan.ts';
import { type BrokenFile, findNamed, foldedName, type Skill } from '../../contract/skill.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import { stampOf } from '../../platform/config/config-file.ts';
import { readText } from '../../platform/config/document.ts';
import { parseFrontmatter } from '../../platform/config/frontmatter.ts';
import type { Home } from '../../platform/config/home.ts';
import { packagePath } from '../../platform/package-info.ts';
import { say } from './phrases.ts';

export const REPOSITORY_FOLDERS = ['.agents/skills', '.claude/skills'] as const;
const MAX_FILE_BYTES = 1_000_000;

export const skillKeys = [
  ...[
    'name',
    'description',
    'license',
    'compatibility',
    'metadata',
    'allowed-tools',
    'version',
    'category',
    'tags',
    'author',
  ],
  ...[
    'disable-model-invocation',
    'user-invocable',
    'argument-hint',
    'when_to_use',
    'model',
    'hooks',
    'pipeline_spec',
    'contract',
  ],
];

const Frontmatter = z.object({
  name: line(200).optional(),
  description: text(z.string().trim()).optional(),
  'disable-model-invocation': z.union([z.boolean(), z.stringbool()]).optional(),
  pipeline_spec: z.unknown().optional(),
});

export interface SkillFile extends Skill {
  isTemplate: boolean;
}

/** What is not there, or cannot be listed, holds nothing. */
function namesIn(folder: string): string[] {
  try {
    return statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder).sort() : [];
  } catch {
    return [];
  }
}

export function skillFileIn(folder: string): string | undefined {
  const name = namesIn(folder).find((name) => name.toLowerCase() === 'skill.md');
  return name && join(folder, name);
}

function readSkill(path: string, source: Skill['source']): SkillFile {
  const entry = statSync(path);
  if (!entry.isFile() || entry.size > MAX_FILE_BYTES) throw new WordedError(say.notSmallFile({ path }));
  const { fields, body } = parseFrontmatter({ path, content: readText(path) }, Frontmatter, skillKeys);
  return {
    name: fields.name ?? basename(dirname(path)),
    description: fields.description || (/^[^#\s].*/m.exec(body)?.[0] ?? ''),
    // A skill is often a link to a shared folder, and a sandbox shows it where it really is.
    path: join(realpathSync(dirname(path)), basename(path)),
    source,
    on_request: fields['disable-model-invocation'] ?? false,
    isTemplate: fields.pipeline_spec !== undefined,
  };
}

export class Skills {
  readonly #read = new Map<string, { stamp: string; file: SkillFile }>();

  constructor(private readonly home: Home) {}

  /** Of two with one name, the repository's counts before the home's. `folder` is the project's. */
  files(folder?: string, { withBundled = false } = {}): { found: SkillFile[]; broken: Unrendered<BrokenFile>[] } {
    const places: [string, Skill['source']][] = [
      ...(folder ? REPOSITORY_FOLDERS : []).map((place): [string, Skill['source']] => [
        join(folder ?? '', place),
        'repository',
      ]),
      [this.home.skills, 'home'],
    ];
    if (withBundled) places.push([packagePath('templates'), 'bundled']);
    const [found, broken]: [Map<string, SkillFile>, Unrendered<BrokenFile>[]] = [new Map(), []];
    for (const [place, source] of places) {
      for (const path of namesIn(place).flatMap((name) => skillFileIn(join(place, name)) ?? [])) {
        try {
          const file = this.#file(path, source);
          const key = `${file.isTemplate} ${foldedName(file.name)}`;
          const first = found.get(key);
          if (!first) found.set(key, file);
          else if (first.path !== file.path && dirname(dirname(first.path)) === dirname(dirname(file.path)))
            throw new WordedError(say.nameTaken({ path, other: first.path, name: file.name }));
        } catch (error) {
          broken.push({ path, message: wordsOf(error) });
        }
      }
    }
    return { found: [...found.values()], broken };
  }

  list(folder?: string): Skill[] {
    return this.files(folder).found.flatMap(({ isTemplate, ...skill }) => (isTemplate ? [] : skill));
  }

  #file(path: string, source: Skill['source']): SkillFile {
    const [stamp, known] = [stampOf(path), this.#read.get(path)];
    if (known?.stamp === stamp) return known.file;
    const file = readSkill(path, source);
    this.#read.set(path, { stamp, file });
    return file;
  }
}

export function missingSkillWarnings(wanted: string[], installed: Skill[]): Text[] {
  const missing = [...new Set(wanted)].filter((name) => !findNamed(installed, name));
  const names = missing.map((name) => `"${name}"`);
  return names.length > 0 ? [say.notInstalled({ names, count: names.length, folder: REPOSITORY_FOLDERS[0] })] : [];
}
