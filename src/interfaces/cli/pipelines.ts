// The `muster pipeline` and `muster skill` commands.

import { existsSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import cliTruncate from 'cli-truncate';
import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { located, suggest } from '../../contract/input.ts';
import type { Template } from '../../contract/pipeline.ts';
import type { Plan } from '../../contract/plan.ts';
import { type BrokenFile, findNamed, type Skill } from '../../contract/skill.ts';
import type { Task } from '../../contract/task.ts';
import { lines, verbatim } from '../../contract/text.ts';
import { skillFileIn } from '../../features/skills/skills.ts';
import { readText, yamlOf } from '../../platform/config/document.ts';
import type { TextFile } from '../../platform/config/frontmatter.ts';
import type { Env } from '../../platform/config/home.ts';
import { idsOf } from '../../platform/ids.ts';
import { pad, widest } from './columns.ts';
import { withClient } from './connection.ts';
import { indent, oneLine, printable, printJson, shellWord, Terminal } from './format.ts';
import { shown, t } from './language.ts';
import { findBoard, findTask } from './lookup.ts';
import { ask, canAsk } from './prompt.ts';
import { RemoteClient } from './remote.ts';
import { type RunOptions, workPlan } from './run.ts';
import { word } from './words.ts';

interface Options {
  repo?: string;
  json?: boolean;
}

export interface ChoiceOptions extends Options {
  answer?: string[];
  role?: string[];
  variant?: string;
}

async function projectOf(client: Client, { repo, board }: Options & { board?: string }) {
  const folder = resolve(repo ?? '.');
  return board || client instanceof RemoteClient
    ? { board: (await findBoard(client, board, repo && folder)).id }
    : { folder };
}

function printList(terminal: Terminal, items: (Skill | Template)[], broken: BrokenFile[]): void {
  const width = widest(items.map(({ name }) => oneLine(name)));
  for (const { name, source, description } of items)
    terminal.say(
      cliTruncate(
        `${pad(oneLine(name), width)}  ${terminal.paint('dim', pad(word(source), 10))}  ${oneLine(description)}`,
        terminal.stream.columns ?? 200,
      ),
    );
  for (const { message } of broken) terminal.warn(message);
}

function templateText({ name, description, path, groups, roles, variants }: Template): string {
  const sections = {
    [t('Questions (--answer id=value)', '问题（--answer id=值）')]: groups.flatMap(({ questions }) =>
      questions.map(({ id, type, label, options, default: otherwise }) =>
        [
          `${id} (${type}): ${label}`,
          options.length > 0 && t(`  Options: ${options.join(' | ')}`, `  选项：${options.join(' | ')}`),
          otherwise.length > 0 && t(`  Default: ${otherwise.join(', ')}`, `  默认：${otherwise.join(', ')}`),
        ]
          .filter(Boolean)
          .join('\n'),
      ),
    ),
    [t('Roles (--role role=agent)', '角色（--role 角色=智能体）')]: roles.map(
      ({ id, agent, description }) => `${id} → ${agent}${description && `: ${description}`}`,
    ),
    [t('Variants (--variant id)', '方案（--variant id）')]:
      variants.length > 1 ? variants.map(({ id, label, description }) => `${id}: ${description || label}`) : [],
  };
  const parts = Object.entries(sections).flatMap(([title, lines]) =>
    lines.length > 0 ? `${title}\n${indent(lines.join('\n'), 2)}` : [],
  );
  return printable([`${name}: ${description}\n${path}`, ...parts].join('\n\n'));
}

export function listTemplates(name: string | undefined, options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const source = name && sourceOf(name);
    const file = typeof source === 'object' ? resolve(source.path) : undefined;
    const { items, broken } = await client.call('listTemplates', {
      query: { ...(await projectOf(client, options)), file },
    });
    const [terminal, named] = [new Terminal(options.json), name && (file ? items[0] : findNamed(items, name))];
    if (name && !named) {
      const cause = broken.find(({ path }) => file || basename(dirname(path)) === name)?.message;
      throw new MusterError(
        'not_found',
        (cause && verbatim(cause)) ||
          t(
            `There is no template "${name}". ${suggest(
              name,
              items.map(({ name }) => name),
            )}`,
            `没有模板 "${name}"。${shown(
              suggest(
                name,
                items.map(({ name }) => name),
              ),
            )}`,
          ),
      );
    }
    if (options.json) printJson(named || { templates: items, broken });
    else if (named) terminal.say(templateText(named));
    else printList(terminal, items, broken);
    return 0;
  });
}

export async function renameTemplate(name: string, to: string, options: Options, env: Env): Promise<number> {
  const renamed = await withClient(env, async (client) =>
    client.call('renameTemplate', { name, query: await projectOf(client, options), body: { name: to } }),
  );
  if (options.json) printJson(renamed);
  else new Terminal().say(printable(t(`Renamed it. It is now ${renamed.path}.`, `已重命名，现位于 ${renamed.path}。`)));
  return 0;
}

export async function deleteTemplate(name: string, options: Options & { yes?: boolean }, env: Env): Promise<number> {
  const [terminal, query] = [new Terminal(options.json), await withClient(env, (client) => projectOf(client, options))];
  // The home is not held while the person thinks.
  const { items } = await withClient(env, (client) => client.call('listTemplates', { query }));
  const listed = findNamed(items, name);
  if (!options.yes && listed?.source !== 'bundled') {
    const what = listed?.path ?? `"${name}"`;
    const warning = printable(t(`This deletes ${what}, and cannot be undone.`, `这会删除 ${what}，且无法撤销。`));
    if (!canAsk(terminal))
      throw new MusterError(
        'invalid_input',
        t(`${warning} To go ahead, add --yes.`, `${warning}如要继续，请加上 --yes。`),
      );
    terminal.say(warning);
    if (!/^y(es)?$/i.test((await ask(terminal, t('Go ahead? [y/N] ', '是否继续？[y/N] '))) ?? '')) {
      terminal.say(t('Nothing was deleted.', '没有删除任何内容。'));
      return 1;
    }
  }
  await withClient(env, (client) =>
    client.call('deleteTemplate', { name, query: { ...query, source: listed?.source } }),
  );
  if (options.json) printJson({ deleted: name });
  else terminal.say(printable(t(`Deleted "${name}".`, `已删除 "${name}"。`)));
  return 0;
}

export function listSkills(options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const { items, broken, home_folder } = await client.call('listSkills', { query: await projectOf(client, options) });
    const terminal = new Terminal(options.json);
    if (options.json) printJson({ skills: items, broken });
    else printList(terminal, items, broken);
    if (items.length === 0)
      terminal.say(
        t(
          `No skill is installed. Each is a folder with a SKILL.md, in .agents/skills, .claude/skills or ${home_folder}.`,
          `没有安装技能。每个技能是一个含 SKILL.md 的文件夹，放在 .agents/skills、.claude/skills 或 ${home_folder} 中。`,
        ),
      );
    return 0;
  });
}

function pairsOf(flag: string, words: string[] = []): [string, string][] {
  return words.map((word) => {
    const [name = '', value] = word.split(/=(.*)/s);
    if (value === undefined)
      throw new MusterError(
        'invalid_input',
        t(
          `${flag} "${word}" has no "=". Write it as ${flag} name=value.`,
          `${flag} "${word}" 中没有 "="。请写成 ${flag} 名称=值。`,
        ),
      );
    return [name.trim(), value];
  });
}

/** A word that could be a folder's name as well means the template, unless that folder holds one. */
function sourceOf(given: string): string | TextFile {
  const path = statSync(given, { throwIfNoEntry: false })?.isDirectory()
    ? skillFileIn(given)
    : (existsSync(given) || /^[./~]|\.md$/i.test(given)) && given;
  return path ? { path, content: readText(path) } : given;
}

export function choicesFrom(options: ChoiceOptions) {
  const given = pairsOf('--answer', options.answer);
  const answers = Object.fromEntries(
    given.map(([id]) => [id, given.flatMap(([other, value]) => (other === id ? value : []))]),
  );
  return { answers, variant: options.variant, roles: Object.fromEntries(pairsOf('--role', options.role)) };
}

async function planFrom(template: string, options: ChoiceOptions, env: Env) {
  const body = { template: sourceOf(template), ...choicesFrom(options) };
  return withClient(env, async (client) =>
    client.call('previewPipeline', { query: await projectOf(client, options), body }),
  ).catch((error) => {
    const problems = Object.entries<string>(error.details?.fields ?? {});
    const flagOf = (field: string) => field.replace(/^(answer|role)s(?:\.(.+)|\["(.+?)"\])/, '--$1 $2$3');
    if (problems.every(([field]) => flagOf(field) === field)) throw error;
    throw new MusterError(
      error.code,
      lines(...problems.map(([field, what]) => located(flagOf(field), verbatim(what)))),
      error.details,
    );
  });
}

export function printPlan(plan: Plan, json: boolean | undefined): void {
  if (json) printJson(plan);
  else process.stdout.write(yamlOf(plan));
}

export async function previewPipeline(template: string, options: ChoiceOptions, env: Env): Promise<number> {
  const { plan, warnings, skill_warnings } = await planFrom(template, options, env);
  printPlan(plan, options.json);
  for (const warning of [...warnings, ...skill_warnings]) new Terminal().warn(warning);
  return 0;
}

export async function runPipeline(template: string, options: ChoiceOptions & RunOptions, env: Env): Promise<number> {
  // Submitting the plan warns of missing skills.
  const { plan, warnings } = await planFrom(template, options, env);
  for (const warning of warnings) new Terminal().warn(warning);
  for (const { key, agent } of plan.tasks)
    if (agent)
      new Terminal(options.json).say(
        t(`${oneLine(key)} goes to the agent "${agent}".`, `${oneLine(key)} 交给智能体 "${agent}"。`),
      );
  return workPlan(plan, options, env);
}

export interface ExportOptions {
  board?: string;
  template?: string;
  inRepo?: boolean;
  replace?: boolean;
  json?: boolean;
}

function namingReplace(error: unknown): never {
  if (!(error instanceof MusterError && error.details.can_replace)) throw error;
  const words = t(`${error.message} To replace it, add --replace.`, `${error.message}如要替换，请加上 --replace。`);
  throw new MusterError(error.code, words, error.details);
}

export function exportTasks(
  names: string[],
  { template, inRepo, replace, json, board }: ExportOptions,
  env: Env,
): Promise<number> {
  const idle = !template && ((inRepo && '--in-repo') || (replace && '--replace'));
  if (idle)
    throw new MusterError(
      'invalid_input',
      t(`${idle} is for saving a template. Add --template NAME.`, `${idle} 用于保存模板。请加上 --template 名称。`),
    );
  return withClient(env, async (client) => {
    const found: Task[] = [];
    for (const name of names) found.push(await findTask(client, name, board));
    const [id, tasks, terminal] = [found[0]?.board_id ?? '', idsOf(found), new Terminal()];
    const result = template
      ? await client
          .call('saveTemplate', {
            id,
            body: { tasks, name: template, place: inRepo ? 'repository' : 'home', replace },
          })
          .catch(namingReplace)
      : await client.call('exportPlan', { id, body: { tasks } });
    if ('plan' in result) printPlan(result.plan, json);
    else if (json) printJson(result);
    else
      terminal.say(
        printable(
          t(
            `Saved ${result.path}. To use it: muster pipeline run ${shellWord(result.name)}`,
            `已保存 ${result.path}。使用它：muster pipeline run ${shellWord(result.name)}`,
          ),
        ),
      );
    for (const warning of result.warnings) terminal.warn(warning);
    return 0;
  });
}
