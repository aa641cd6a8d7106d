// From a template and its answers to a plan.

import { createHash } from 'node:crypto';
import { MusterError } from '../../contract/errors.ts';
import { addUnique } from '../../contract/graph.ts';
import { invalidField, parseInput } from '../../contract/input.ts';
import { MAX_INPUT_BYTES, MAX_INPUT_MEGABYTES, MOST_PLAN_TASKS, MOST_VALUES } from '../../contract/limits.ts';
import { type Install, Plan, type PlanTask, partsOfInstall } from '../../contract/plan.ts';
import type { Check } from '../../contract/receipt.ts';
import { foldedName } from '../../contract/skill.ts';
import { type Text, verbatim } from '../../contract/text.ts';
import { slug } from '../../engine/workspaces/branch.ts';
import { sections } from '../../platform/models/prompt-text.ts';
import { unplaced } from './answers.ts';
import { say } from './phrases.ts';
import { fillCommand, fillText, placeholdersIn, type Values } from './placeholders.ts';
import { ITEM, parentsOfSeed, type Seed, type TemplateFile } from './template-file.ts';

const MAX_TITLE_CHARACTERS = 120;
const MOST_COPIES = 1000;

/** An answer may be pages long. */
function asTitle(text: string): string {
  const characters = [...text.replaceAll(/\s+/g, ' ').trim()];
  return characters.length > MAX_TITLE_CHARACTERS
    ? `${characters.slice(0, MAX_TITLE_CHARACTERS - 1).join('')}…`
    : characters.join('');
}

const fillChecks = (checks: Check[] | undefined, values: Values) =>
  checks?.map((check) =>
    'shell' in check
      ? { ...check, shell: fillCommand(check.shell, values) }
      : { semantic: fillText(check.semantic, values) },
  );

function fillInstall(install: Install, values: Values) {
  const { run, inputs } = partsOfInstall(install);
  return { run: fillCommand(run, values), inputs: inputs?.map((path) => fillText(path, values)) };
}

/** A text of several lines is a list of those. Commas part nothing. */
function itemsOf({ repeat_for }: Seed, values: Values): (string | undefined)[] {
  if (!repeat_for) return [undefined];
  const items = [
    ...new Set(values.get(repeat_for)?.flatMap((value) => value.split('\n').flatMap((line) => line.trim() || []))),
  ];
  if (items.length > MOST_COPIES)
    throw invalidField(['answers', repeat_for], say.tooManyCopies({ count: items.length, most: MOST_COPIES }));
  return items;
}

const tooLarge = (what: Text) => new MusterError('invalid_input', say.planTooLarge({ what }));

/** An answer is repeated at each placeholder of each copy, so the size is worked out before anything is made. */
function refuseIfTooLarge(
  template: TemplateFile,
  seeds: Seed[],
  items: (string | undefined)[][],
  answers: Values,
  context: string,
): void {
  if (items.flat().length > MOST_PLAN_TASKS) throw tooLarge(say.tasks({ count: MOST_PLAN_TASKS }));
  const lengths = new Map([...answers].map(([id, values]) => [id, values.join(', ').length]));
  const sizeOf = (written: object, copies: (string | undefined)[]) => {
    const text = JSON.stringify(written);
    const ofItems = copies.join('').length;
    const filled = placeholdersIn(text).map((id) => (id === ITEM ? ofItems : copies.length * (lengths.get(id) ?? 0)));
    return filled.reduce((sum, length) => sum + length, copies.length * text.length);
  };
  const size = seeds.reduce(
    (sum, { repeat_for_item_skills: _, ...seed }, index) =>
      sum + sizeOf([seed, seed.run ? '' : context], items[index] ?? []),
    sizeOf(template.settings, ['']),
  );
  if (size > MAX_INPUT_BYTES) throw tooLarge(verbatim(`${MAX_INPUT_MEGABYTES} MB`));
}

/** `agents` has an entry for each role that the default agent does not take. */
export function expand(template: TemplateFile, seeds: Seed[], answers: Values, agents: Map<string, string>): Plan {
  const keys = new Set<string>();
  const context = unplaced(template, answers).map(({ id, label }) => `## ${label}\n\n${answers.get(id)?.join(', ')}`);

  function taskOf(seed: Seed, item: string | undefined): PlanTask {
    const {
      title_template,
      description_template,
      role,
      parents: _,
      repeat_for: __,
      repeat_for_item_skills,
      ...own
    } = seed;
    const values = item === undefined ? answers : new Map([...answers, [ITEM, [item]]]);
    const whole = fillText(title_template ?? own.title ?? own.key ?? '', values).trim();
    const title = asTitle(whole) || (own.key ?? template.name);
    const written = fillText(description_template ?? own.description ?? '', values).trim();
    const description = sections(title !== whole && whole, written, ...(own.run ? [] : context));
    const forItem =
      Object.entries(repeat_for_item_skills).find(([name]) => foldedName(name) === foldedName(item ?? ''))?.[1] ?? [];
    const skills = new Set([
      ...(template.roles.find(({ id }) => id === role)?.skills ?? []),
      ...(own.skills ?? []),
      ...forItem,
    ]);
    const stem = own.key && item === undefined ? own.key : slug(own.key ? `${own.key} ${item}` : title);
    return {
      // These stand first in the plan's file, whatever the order in the template.
      ...{ key: '', title, description },
      ...own,
      key: addUnique(keys, stem),
      title,
      description,
      ...(own.run
        ? { run: fillCommand(own.run, values) }
        : { agent: own.agent ?? agents.get(role ?? ''), skills: [...skills] }),
      checks: fillChecks(own.checks, values),
    };
  }

  const items = seeds.map((seed) => itemsOf(seed, answers));
  refuseIfTooLarge(template, seeds, items, answers, context.join(''));
  const copies = seeds.map((seed, index) => (items[index] ?? []).map((item) => taskOf(seed, item)));
  const known = new Map<number, number[]>();
  /** A seed with no copy passes its own parents on. */
  function seedsBefore(index: number): number[] {
    const passed = (parent: number) => (copies[parent]?.length ? parent : seedsBefore(parent));
    const before = known.get(index) ?? [...new Set(parentsOfSeed(seeds[index] as Seed, seeds).flatMap(passed))];
    known.set(index, before);
    return before;
  }
  let links = 0;
  const tasks = copies.flatMap((group, index) => {
    const after = seedsBefore(index).flatMap((parent) => copies[parent]?.map(({ key }) => key) ?? []);
    links += after.length * group.length;
    if (links > MOST_VALUES) throw tooLarge(say.links({ count: MOST_VALUES }));
    return group.map((task) => ({ ...task, after }));
  });
  const { install, setup, checks } = template.settings;
  // The same answers again resume the plan, and others make one of their own.
  const digest = createHash('sha256')
    .update(JSON.stringify(tasks.map(({ title, description, run, checks }) => [title, description, run, checks])))
    .digest('hex');
  return parseInput(Plan, {
    name: `${slug(template.name)}-${digest.slice(0, 6)}`,
    ...template.settings,
    install: install && fillInstall(install, answers),
    setup: setup && fillCommand(setup, answers),
    checks: fillChecks(checks, answers),
    tasks,
  });
}
