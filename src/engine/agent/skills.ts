import type { ContextLayer } from '../../contract/agent.ts';
import { findNamed, type Skill } from '../../contract/skill.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Profile } from './engine.ts';

// What an agent is told of skills. It reads one with its usual tools, when it needs it.

const MAX_DESCRIPTION_CHARACTERS = 1024;
const MAX_LIST_CHARACTERS = 30_000;

function entry({ name, description, path }: Skill): string {
  return `- ${name} (${path}): ${description.replaceAll(/\s+/g, ' ').slice(0, MAX_DESCRIPTION_CHARACTERS)}`;
}

export function skillsLayer(installed: Skill[], { skills: chosen, tools }: Profile): Unrendered<ContextLayer> {
  const canRead = !tools || tools.includes('read') || tools.includes('bash');
  const offered = chosen
    ? chosen.flatMap((name) => findNamed(installed, name) ?? [])
    : installed.filter(({ on_request }) => !on_request);
  let room = MAX_LIST_CHARACTERS;
  const entries = (canRead ? offered : []).map(entry);
  const listed = entries.filter(({ length }) => {
    room -= length;
    return room > 0;
  });
  const guide =
    '# Skills\n\nEach is a folder of instructions for one kind of work. When one fits what you are doing, read its SKILL.md before you ' +
    'start, and follow it. Paths in it are relative to its folder, which you can read and run scripts from, but not change.';
  const text = listed.length > 0 ? `${guide}\n\n${listed.join('\n')}` : '';
  return { kind: 'skills', source: null, text, truncated: listed.length < entries.length, problem: null };
}

/** For those that a task names. */
export function skillsSection(installed: Skill[], names: string[]): string | false {
  const named = names.flatMap((name) => findNamed(installed, name) ?? []);
  return (
    named.length > 0 && `# Skills for this task\n\nRead these first, and follow them.\n\n${named.map(entry).join('\n')}`
  );
}
