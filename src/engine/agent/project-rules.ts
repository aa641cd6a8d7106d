// A project's rules for agents: its AGENTS.md and CLAUDE.md files, and what they import.
import { basename, dirname, join } from 'node:path';
import { spellingAmong } from '../../platform/paths.ts';
import { cutTo, type FileText, foldersDownTo, type ProjectFiles, textIn } from '../workspaces/project-files.ts';
import { importsOf } from './rule-imports.ts';

const RULE_FILES = ['AGENTS.md', 'CLAUDE.md'];
const MAX_FILE_BYTES = 40_000;
const MAX_PROMPT_BYTES = 80_000;
const DEEPEST_IMPORT = 5;
/** Looking one up in a commit starts git. */
const MOST_MENTIONS = 100;

export interface Rules extends FileText {
  /** From the top of the project. */
  path: string;
}

/** In the order of the folders, whatever the letter case of their names. */
export async function ruleFilesIn(files: ProjectFiles, folders: string[]): Promise<string[]> {
  const paths = (await files.list(folders)).filter((path) => /\.md$/i.test(path));
  return folders.flatMap((folder) => {
    const names = paths.filter((path) => dirname(path) === folder).map((path) => basename(path));
    return RULE_FILES.map((name) => spellingAmong(names, name))
      .filter((name) => names.includes(name))
      .map((name) => join(folder, name));
  });
}

/** The files come first and their imports after, the nearest first, so that a limit cuts what matters least. */
export async function readRules(files: ProjectFiles, paths: string[]): Promise<Rules[]> {
  const found: Rules[] = [];
  // A map's loop also visits what is added on the way.
  const depths = new Map(paths.map((path) => [path, 0]));
  for (const [path, depth] of depths) {
    const file = await textIn(files, path, MAX_FILE_BYTES);
    // A link to an earlier file, or a copy of one, adds nothing.
    const isNew = file.text && !found.some(({ text }) => text === file.text);
    if (isNew || (file.problem && depth === 0)) found.push({ path, ...file });
    for (const target of depth < DEEPEST_IMPORT ? importsOf(path, file.text) : [])
      if (!depths.has(target) && depths.size < paths.length + MOST_MENTIONS) depths.set(target, depth + 1);
  }
  return found;
}

/** A file that there is no room for keeps its name, so that the agent can read it. */
export function fitRules(rules: Rules[], maxBytes: number): Rules[] {
  let room = maxBytes;
  return rules.map((file) => {
    const fitted = { ...file, ...cutTo(room, file) };
    room = Math.max(0, room - Buffer.byteLength(file.text));
    return fitted;
  });
}

/** The rules for the system prompt: from the top down to the folder that the board is about. */
export async function projectRules(files: ProjectFiles, subfolder: string | undefined): Promise<Rules[]> {
  return fitRules(await readRules(files, await ruleFilesIn(files, foldersDownTo(subfolder))), MAX_PROMPT_BYTES);
}

const headingOf = (path: string) => `## From ${path}\n\n`;

export const holdsRulesOf = (prompt: string, path: string) => prompt.includes(headingOf(path));

/** Empty if there is nothing to say. */
export function rulesText(heading: string, rules: Rules[]): string {
  const sections = rules.flatMap(({ path, text, truncated }) => {
    const body = [text, truncated && `[Cut for length. Read ${path} for the rest.]`].filter(Boolean).join('\n\n');
    return body ? headingOf(path) + body : [];
  });
  const scope =
    "Follow them, except where the task says otherwise. A folder's AGENTS.md or CLAUDE.md, with what it imports, is for the files below that folder, and wins over those above it.";
  return sections.length > 0 ? [heading, scope, ...sections].join('\n\n') : '';
}
