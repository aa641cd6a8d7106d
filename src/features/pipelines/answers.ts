import type { Problem } from '../../contract/input.ts';
import { invalidInput, nearest, suggest } from '../../contract/input.ts';
import type { Choices, Question } from '../../contract/pipeline.ts';
import { foldedName } from '../../contract/skill.ts';
import type { Values } from './placeholders.ts';
import { placeholdersIn } from './placeholders.ts';
import type { Seed, TemplateFile } from './template-file.ts';
import { ITEM } from './template-file.ts';

// A person's answers, held against a template's questions.

function mentionedIn({ settings }: TemplateFile, seeds: Seed[]): Set<string> {
  return new Set([
    ...placeholdersIn(JSON.stringify([settings, seeds])),
    ...seeds.flatMap(({ repeat_for }) => repeat_for ?? []),
  ]);
}

/** The ids of the questions that these seeds cannot do without. */
export function neededBy(template: TemplateFile, seeds: Seed[]): string[] {
  const mentioned = mentionedIn(template, seeds);
  return template.questions.flatMap((question) =>
    question.required && question.default.length === 0 && mentioned.has(question.id) ? question.id : [],
  );
}

/** Those that no seed has a place for. Without them, what the person wrote would reach no agent. */
export function unplaced(template: TemplateFile, values: Values): Question[] {
  const mentioned = mentionedIn(
    template,
    template.variants.flatMap(({ seeds }) => seeds),
  );
  return template.questions.filter(({ id }) => !mentioned.has(id) && values.get(id)?.length);
}

/** An option is matched in any letter case. */
export function readAnswers(
  template: TemplateFile,
  seeds: Seed[],
  answers: Choices['answers'],
): { values: Values; warnings: string[] } {
  const ids = template.questions.map(({ id }) => id);
  const given = new Map(Object.entries(answers));
  const problems: Problem[] = [...given.keys()]
    .filter((id) => !ids.includes(id))
    .map((id) => ({
      path: ['answers', id],
      message: `"${template.name}" has no such question. ${suggest(id, ids)}`.trim(),
    }));
  const [values, warnings, needed] = [new Map<string, string[]>(), [] as string[], neededBy(template, seeds)];
  const placed = mentionedIn(
    template,
    template.variants.flatMap(({ seeds }) => seeds),
  );
  for (const { id, type, label, options, required, default: otherwise } of template.questions) {
    const typed = (given.get(id) ?? []).flatMap((value) => value.replaceAll(/\r\n?/g, '\n').trim() || []);
    const chosen = typed.map((value) => options.find((option) => foldedName(option) === foldedName(value)) ?? value);
    const refuse = (message: string) => problems.push({ path: ['answers', id], message });
    if (chosen.length === 0 && needed.includes(id))
      refuse(
        `"${label}" needs an answer.${options.length > 0 ? ` Its options: ${options.map((option) => `"${option}"`).join(', ')}.` : ''}`,
      );
    if (chosen.length > 1 && type === 'select' && !seeds.some(({ repeat_for }) => repeat_for === id))
      refuse(`"${label}" takes one answer, and was given ${chosen.length}.`);
    for (const value of options.length > 0 ? chosen.filter((value) => !options.includes(value)) : [])
      warnings.push(`"${value}" is not among the options of "${label}", and is used as you wrote it.`);
    if (chosen.length + otherwise.length === 0 && required && !placed.has(id))
      warnings.push(`"${label}" has no answer, so the agents are not told that.`);
    values.set(id, chosen.length > 0 ? [...new Set(chosen)] : otherwise);
  }
  if (problems.length > 0) throw invalidInput(problems);
  return { values, warnings };
}

/** Neither is an error: braces may be meant, and a role needs no description. */
export function slipsIn(template: TemplateFile, seeds: Seed[]): string[] {
  const ids = [...template.questions.map(({ id }) => id), ITEM];
  const described = template.roles.filter(({ isDeclared }) => isDeclared).map(({ id }) => id);
  const slips = (used: string[], known: string[], what: (word: string) => string) =>
    [...new Set(used)].flatMap((word) =>
      !known.includes(word) && nearest(word, known) ? `${what(word)} ${suggest(word, known)}` : [],
    );
  return [
    ...slips([...mentionedIn(template, seeds)], ids, (id) => `{${id}} is no question, and stays as it is.`),
    ...slips(
      seeds.flatMap(({ role }) => role ?? []),
      described,
      (id) => `The role "${id}" is not among the "role_templates".`,
    ),
  ];
}
