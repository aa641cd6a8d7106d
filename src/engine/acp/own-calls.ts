// The calls that an outside agent makes with its own tools, in Muster's terms.

import { relative } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { isWithin } from '../../platform/paths.ts';
import { shorten } from '../loop/prompt.ts';
import type { Setup } from '../loop/setup.ts';
import type { ToolResult } from '../sessions/entry.ts';
import { unifiedDiff } from '../tools/file-text.ts';
import { SERVER_NAME } from './endpoint.ts';

const MAX_RESULT_TOKENS = 8000;
/** How each agent titles a call to Muster's endpoint. */
const MUSTERS = new RegExp(`^(mcp[_.]+)?${SERVER_NAME}[_./]+\\w+$|^\\w+ \\(${SERVER_NAME} MCP Server\\)$`);

const ourNames: Record<string, string> = {
  read: 'read',
  search: 'grep',
  edit: 'edit',
  delete: 'edit',
  move: 'edit',
  execute: 'bash',
  fetch: 'web_fetch',
};

/** The tool of ours that does the same. */
export const nameOfCall = ({ kind }: ToolCallUpdate) => ourNames[kind ?? ''] ?? 'tool';

export function isCallToMuster({ name, title, _meta }: ToolCallUpdate): boolean {
  const server = (_meta?.['gemini-cli'] as { mcp?: { server_name?: string } } | undefined)?.mcp?.server_name;
  return server === SERVER_NAME || MUSTERS.test(name ?? title ?? '');
}

export function detailOf({ kind, title, rawInput, locations }: ToolCallUpdate, folder: string): string {
  const { command } = Object(rawInput);
  if (kind === 'execute' && command) return Array.isArray(command) ? command.join(' ') : String(command);
  const paths =
    kind === 'read' || kind === 'edit'
      ? (locations ?? []).map(({ path }) => (isWithin(path, folder) ? relative(folder, path) : path))
      : [];
  return paths.join(', ') || (title ?? '');
}

export function diffOf({ content }: ToolCallUpdate): string | null {
  const diffs = (content ?? []).filter((part) => part.type === 'diff');
  try {
    return diffs.map(({ oldText, newText }) => unifiedDiff(oldText ?? '', newText)).join('') || null;
  } catch {
    return diffs.map(({ newText }) => newText).join('\n');
  }
}

export function resultOf(call: ToolCallUpdate): ToolResult {
  const texts = (call.content ?? []).flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
  );
  const raw = typeof call.rawOutput === 'string' ? call.rawOutput : JSON.stringify(call.rawOutput);
  return {
    text: shorten(texts.join('\n') || diffOf(call) || raw || '', MAX_RESULT_TOKENS),
    isError: call.status === 'failed',
  };
}

/** True or false where the settings decide, and nothing where a person must. */
export function standingAnswer(call: ToolCallUpdate, { profile, approve, acp }: Setup): boolean | undefined {
  const name = nameOfCall(call);
  const names = name === 'edit' ? ['edit', 'write'] : name === 'grep' ? ['grep', 'find'] : [name];
  if (name !== 'tool' && profile.tools && !names.some((each) => profile.tools?.includes(each))) return false;
  const isAllowed = acp?.allow?.some((kind) => kind === 'all' || kind === (call.kind ?? 'other'));
  return (isAllowed && !names.some((each) => approve.includes(each))) || undefined;
}
