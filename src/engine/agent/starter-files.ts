import type { WorkspaceFileName } from '../../contract/agent.ts';

/** Each says what its file is for. That is for the person, and no model reads it. */
export const starterText: Record<WorkspaceFileName, string> = {
  'AGENTS.md': '<!-- How this agent should work. What you write below joins its instructions. -->\n',
  'SOUL.md': '<!-- The manner that this agent should have. What you write below joins its instructions. -->\n',
  'USER.md': '<!-- What this agent should know about you. What you write below joins its instructions. -->\n',
};

/** Homes of format 1 began with these. */
const EARLIER = [
  '# How to work\n\nSay what you checked and what you did not.',
  '# Manner\n\nBe direct and brief.',
  '# About the person\n\nNothing is known yet.',
];

/** What a person or the agent has put into a workspace file. */
export const withoutStarter = (name: WorkspaceFileName, text: string) =>
  EARLIER.includes(text.replaceAll('\r\n', '\n').trim()) ? '' : text.replace(starterText[name].trim(), '').trim();
