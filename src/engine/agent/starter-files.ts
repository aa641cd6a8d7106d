import type { WorkspaceFileName } from '../../contract/agent.ts';
import { type Language, languages } from '../../contract/language.ts';
import type { Phrase } from '../../contract/text.ts';
import { say } from './phrases.ts';

/** Each says what its file is for. That is for the person, and no model reads it. */
const STARTERS: Record<WorkspaceFileName, Phrase> = {
  'AGENTS.md': say.howToWork,
  'SOUL.md': say.manner,
  'USER.md': say.aboutYou,
};

export const starterText = (name: WorkspaceFileName, language: Language) => `<!-- ${STARTERS[name].in(language)} -->\n`;

/** Homes of format 1 began with these. */
const EARLIER = [
  '# How to work\n\nSay what you checked and what you did not.',
  '# Manner\n\nBe direct and brief.',
  '# About the person\n\nNothing is known yet.',
];

/** What a person or the agent has put into a workspace file. */
export const withoutStarter = (name: WorkspaceFileName, text: string) =>
  EARLIER.includes(text.replaceAll('\r\n', '\n').trim())
    ? ''
    : languages.reduce((rest, language) => rest.replace(starterText(name, language).trim(), ''), text).trim();
