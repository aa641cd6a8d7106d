import { invalidInput, nearest, type Problem, suggest } from '../../contract/input.ts';
import type { Choices, Question } from '../../contract/pipeline.ts';
import { foldedName } from '../../contract/skill.ts';
import { sentences, type Text } from '../../contract/text.ts';
import { idsOf } from '../../platform/ids.ts';
import { say } from './phrases.ts';
import { placeholdersIn, type Values } from './placeholders.ts';
import { ITEM, type Seed, type TemplateFile } from './template-file.ts';

// A person's answers, held against a template's questions.

function mentionedIn({ settings }: TemplateFile, seeds: Seed[]): Set<string> {
  return new Set([
    ...placeholdersIn(JSON.stringify([settings, seeds])),
    ...seeds.flatMap(({ repeat_for }) => repeat_for ?? []),
  ]);
}

function requiredBy(template: TemplateFile, seeds: Seed[]): Question[] {
  const mentioned = mentionedIn(template, seeds);
  return template.questions.filter(({ id, required }) => required && mentioned.has(id));
}

/** The ids of the questions that these seeds cannot do without, and that have no default. */
export const neededBy = (template: TemplateFile, seeds: Seed[]) =>
  idsOf(requiredBy(template, seeds).filter((question) => question.default.length === 0));

/** The questions that no seed has a place for. Without them, what the person wrote would reach no agent. */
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
  othersAreMeant: boolean,
): { values: Values; warnings: Text[] } {
  const ids = idsOf(template.questions);
  const given = new Map(Object.entries(answers));
  const problems: Problem[] = [...given.keys()]
    .filter((id) => !ids.includes(id))
    .map((id) => ({
      path: ['answers', id],
      message: say.noQuestion({ name: template.name, suggestion: suggest(id, ids) }),
    }));
  const [values, warnings, needed] = [new Map<string, string[]>(), [] as Text[], idsOf(requiredBy(template, seeds))];
  const placed = mentionedIn(
    template,
    template.variants.flatMap(({ seeds }) => seeds),
  );
  for (const { id, type, label, options, required, default: usual } of template.questions) {
    // Choosing none is an answer. A blank text, as an unset variable gives a script, is not.
    const otherwise = given.has(id) && (type === 'multi-select' || given.get(id)?.length === 0) ? [] : usual;
    const typed = (given.get(id) ?? []).flatMap((value) => value.replaceAll(/\r\n?/g, '\n').trim() || []);
    const chosen = typed.map((value) => options.find((option) => foldedName(option) === foldedName(value)) ?? value);
    const refuse = (message: Text) => problems.push({ path: ['answers', id], message });
    if (chosen.length + otherwise.length === 0 && needed.includes(id))
      refuse(
        say.needsAnswer({
          label,
          options: options.length > 0 ? say.itsOptions({ options: options.map((option) => `"${option}"`) }) : '',
        }),
      );
    if (chosen.length > 1 && type === 'select' && !seeds.some(({ repeat_for }) => repeat_for === id))
      refuse(say.oneAnswer({ label, count: chosen.length }));
    for (const value of options.length > 0 && !othersAreMeant ? chosen.filter((value) => !options.includes(value)) : [])
      warnings.push(say.notAnOption({ value, label }));
    if (chosen.length + otherwise.length === 0 && required && !placed.has(id)) warnings.push(say.noAnswer({ label }));
    values.set(id, chosen.length > 0 ? [...new Set(chosen)] : otherwise);
  }
  if (problems.length > 0) throw invalidInput(problems);
  return { values, warnings };
}

/** Warnings, and not errors: braces may be meant, and a role needs no description. */
export function slipsIn(template: TemplateFile, seeds: Seed[]): Text[] {
  const ids = template.questions.length > 0 ? [...idsOf(template.questions), ITEM] : [];
  const described = template.roles.filter(({ isDeclared }) => isDeclared).map(({ id }) => id);
  const slips = (used: string[], known: string[], what: (word: string) => Text) =>
    [...new Set(used)].flatMap((word) =>
      !known.includes(word) && nearest(word, known) ? sentences(what(word), suggest(word, known)) : [],
    );
  return [
    ...slips([...mentionedIn(template, seeds)], ids, (id) => say.strayPlaceholder({ placeholder: `{${id}}` })),
    ...slips(
      seeds.flatMap(({ role }) => role ?? []),
      described,
      (id) => say.strayRole({ id }),
    ),
  ];
}
