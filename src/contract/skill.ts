import { z } from 'zod';
import { named } from './input.ts';
import { Sentence } from './text.ts';

export const SkillSource = z.enum(['repository', 'home', 'bundled']);

export const Skill = named('Skill', {
  name: z.string(),
  description: z.string(),
  path: z.string().describe('Its SKILL.md.'),
  source: SkillSource,
  on_request: z.boolean().describe('No prompt lists it, and only a task that names it is told of it.'),
});
export type Skill = z.infer<typeof Skill>;

export const BrokenFile = z.object({ path: z.string(), message: Sentence.describe('With the line and the cause.') });
export type BrokenFile = z.infer<typeof BrokenFile>;

export const foldedName = (name: string) => name.normalize('NFKC').trim().toLowerCase();

export const findNamed = <Named extends { name: string }>(all: Named[], name: string) =>
  all.find((each) => foldedName(each.name) === foldedName(name));
