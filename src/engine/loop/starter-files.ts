import type { WorkspaceFileName } from '../../contract/agent.ts';

/** These go into the prompt as they are, so they are real instructions and name no agent. */
export const starterText: Record<WorkspaceFileName, string> = {
  'AGENTS.md': '# How to work\n\nSay what you checked and what you did not.\n',
  'SOUL.md': '# Manner\n\nBe direct and brief.\n',
  'USER.md': '# About the person\n\nNothing is known yet.\n',
};
