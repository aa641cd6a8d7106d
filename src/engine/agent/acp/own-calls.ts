// The calls that an outside agent makes with its own tools, in Muster's terms.

import { relative } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { MusterError } from '../../../contract/errors.ts';
import type { Acp } from '../../../contract/outside.ts';
import { shorten } from '../../../platform/models/prompt-text.ts';
import { isWithin } from '../../../platform/paths.ts';
import type { ToolResult } from '../../sessions/entry.ts';
import { unifiedDiff } from '../../tools/unified-diff.ts';
import type { AgentSettings } from '../settings.ts';
import { SERVER_NAME } from './endpoint.ts';
import { say } from './phrases.ts';
import { allows } from './terms.ts';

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

export function isCallToMuster({ name, title, rawInput, _meta }: ToolCallUpdate): boolean {
  const server = _meta?.is_mcp_tool_call ? Object(rawInput).server : Object(_meta?.['gemini-cli']).mcp?.server_name;
  return server === SERVER_NAME || MUSTERS.test(name ?? title ?? '');
}

export function detailOf({ kind, title, rawInput, locations, content }: ToolCallUpdate, folder: string): string {
  const { command } = Object(rawInput);
  if (kind === 'execute' && command) return Array.isArray(command) ? command.join(' ') : String(command);
  const files = locations?.length ? locations : (content ?? []).filter((part) => part.type === 'diff');
  const paths =
    kind === 'read' || kind === 'edit'
      ? [...new Set(files.map(({ path }) => (isWithin(path, folder) ? relative(folder, path) : path)))]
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

/** Codex sends a command's output in pieces, apart from the call's content. */
export const outputIn = ({ _meta }: ToolCallUpdate): string => String(Object(_meta?.terminal_output_delta).data ?? '');

export function resultOf(call: ToolCallUpdate, output = ''): ToolResult {
  const texts = (call.content ?? []).flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
  );
  const raw = typeof call.rawOutput === 'string' ? call.rawOutput : JSON.stringify(call.rawOutput);
  return {
    text: shorten(texts.join('\n') || output || diffOf(call) || raw || '', MAX_RESULT_TOKENS),
    isError: call.status === 'failed',
  };
}

/** The setting that limits such a call, if one does. */
function limitOn(call: ToolCallUpdate, { profile, approve }: AgentSettings): 'tools' | 'approve' | undefined {
  const name = nameOfCall(call);
  const names = name === 'edit' ? ['edit', 'write'] : name === 'grep' ? ['grep', 'find'] : [name];
  if (name !== 'tool' && profile.tools && !names.some((each) => profile.tools?.includes(each))) return 'tools';
  return names.some((each) => approve.includes(each)) ? 'approve' : undefined;
}

/** True or false where the settings decide, and nothing where a person must. */
export function standingAnswer(call: ToolCallUpdate, settings: AgentSettings): boolean | undefined {
  const limit = limitOn(call, settings);
  if (limit === 'tools') return false;
  return (!limit && allows(settings.acp as Acp, call.kind ?? 'other')) || undefined;
}

/** For a call that it made without asking. Its mode or its own settings may let it. */
export function assertWasFree(call: ToolCallUpdate, detail: string, settings: AgentSettings): void {
  const name = nameOfCall(call);
  const limit = ['edit', 'bash', 'web_fetch'].includes(name) && limitOn(call, settings);
  if (!limit) return;
  throw new MusterError(
    'needs_setup',
    say.usedUnasked({ program: settings.model.name, tool: name, detail: detail.slice(0, 200), limit }),
  );
}
