import { basename, dirname } from 'node:path';
import type { ResultOf } from '../../contract/api.ts';
import { MusterError, wordsOf } from '../../contract/errors.ts';
import { invalidField, suggest } from '../../contract/input.ts';
import type { Language } from '../../contract/language.ts';
import type { Choices, Template } from '../../contract/pipeline.ts';
import { type BrokenFile, findNamed, foldedName } from '../../contract/skill.ts';
import type { Unrendered } from '../../contract/text.ts';
import { readText } from '../../platform/config/document.ts';
import type { TextFile } from '../../platform/config/frontmatter.ts';
import { idsOf } from '../../platform/ids.ts';
import type { Agents } from '../agents/agents.ts';
import { missingSkillWarnings, type Skills } from '../skills/skills.ts';
import { neededBy, readAnswers, slipsIn } from './answers.ts';
import { expand } from './expand.ts';
import { say } from './phrases.ts';
import { proposeAgent } from './roles.ts';
import { parseTemplate, type TemplateFile } from './template-file.ts';
import { translated, translatorFor } from './translation.ts';
// Finding templates, and making a plan of one.

export const brokenNamed = (broken: { path: string }[], name: string) =>
  broken.find(({ path }) => foldedName(basename(dirname(path))) === foldedName(name));

export function noSuchTemplate(name: string, all: { name: string }[]): MusterError {
  const names = all.map(({ name }) => name);
  return new MusterError('not_found', say.noTemplate({ name, suggestion: suggest(name, names) }));
}

export class Templates {
  constructor(
    private readonly skills: Skills,
    private readonly agents: Agents,
  ) {}

  /** `folder` is the project's. With `file`, it lists only that. */
  list(
    folder: string | undefined,
    language: Language,
    file?: string,
  ): { items: Template[]; broken: Unrendered<BrokenFile>[] } {
    const { found, broken } = file
      ? {
          found: [{ path: file, source: 'repository', isTemplate: true } as const],
          broken: [] as Unrendered<BrokenFile>[],
        }
      : this.skills.files(folder, { withBundled: true });
    const [agents, installed] = [this.agents.list(), this.skills.list(folder)];
    const items = found
      .filter(({ isTemplate }) => isTemplate)
      .flatMap(({ path, source }): Template[] => {
        try {
          const translate = translatorFor(path, language);
          const template = translated(parseTemplate({ path, content: readText(path) }), translate);
          const { name, description, groups } = template;
          const roles = template.roles.map(({ isDeclared: _, ...role }) => ({
            ...role,
            label: translate(role.id),
            missing_skills: role.skills.filter((skill) => !findNamed(installed, skill)),
            agent: proposeAgent(role, agents).id,
          }));
          const variants = template.variants.map(({ seeds, ...variant }) => ({
            ...variant,
            needs: neededBy(template, seeds),
          }));
          return [{ name, label: translate(name), description, path, source, groups, roles, variants }];
        } catch (error) {
          broken.push({ path, message: wordsOf(error) });
          return [];
        }
      });
    return { items, broken };
  }

  #fileNamed(name: string, folder: string | undefined): TextFile {
    const { found, broken } = this.skills.files(folder, { withBundled: true });
    const all = found.filter(({ isTemplate }) => isTemplate);
    const path = brokenNamed(broken, name)?.path ?? findNamed(all, name)?.path;
    if (!path) throw noSuchTemplate(name, all);
    return { path, content: readText(path) };
  }

  preview(
    source: string | TextFile,
    { answers, variant, roles, others_are_meant }: Choices & { others_are_meant: boolean },
    folder: string | undefined,
    language: Language,
  ): Unrendered<ResultOf<'previewPipeline'>> {
    const file = typeof source === 'string' ? this.#fileNamed(source, folder) : source;
    const template =
      typeof source === 'string'
        ? translated(parseTemplate(file), translatorFor(file.path, language))
        : parseTemplate(file);
    const { seeds } =
      (variant ? template.variants.find(({ id }) => foldedName(id) === foldedName(variant)) : template.variants[0]) ??
      {};
    if (!seeds)
      throw invalidField(
        ['variant'],
        say.noVariant({
          variant,
          suggestion: suggest(variant ?? '', idsOf(template.variants)),
        }),
      );
    const { values, warnings } = readAnswers(template, seeds, answers, others_are_meant);
    const plan = expand(template, seeds, values, this.#cast(template, new Map(Object.entries(roles))));
    const wanted = plan.tasks.flatMap(({ skills = [] }) => skills);
    for (const [index, { agent }] of plan.tasks.entries()) this.agents.choose(agent, ['tasks', index, 'agent']);
    return {
      plan,
      warnings: [...warnings, ...slipsIn(template, seeds)],
      skill_warnings: missingSkillWarnings(wanted, this.skills.list(folder)),
    };
  }

  #cast({ name, roles }: TemplateFile, chosen: Map<string, string>): Map<string, string> {
    const [ids, agents] = [idsOf(roles), this.agents.list()];
    const unknown = [...chosen.keys()].find((id) => !ids.includes(id));
    if (unknown !== undefined)
      throw invalidField(['roles', unknown], say.noRole({ name, suggestion: suggest(unknown, ids) }));
    const agentFor = (role: TemplateFile['roles'][number]) =>
      chosen.has(role.id)
        ? this.agents.choose(chosen.get(role.id)?.toLowerCase(), ['roles', role.id])
        : proposeAgent(role, agents).id;
    return new Map(
      roles.map((role) => [role.id, agentFor(role)] as const).filter(([, agent]) => agent !== this.agents.defaultId),
    );
  }
}
