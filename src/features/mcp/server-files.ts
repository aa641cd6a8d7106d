// .mcp.json, as Claude Code, its plugins and VS Code write it.

import stripJsonComments from 'strip-json-comments';
import { z } from 'zod';
import { wordsOf } from '../../contract/errors.ts';
import { McpDefinition } from '../../contract/mcp.ts';
import type { Text } from '../../contract/text.ts';
import { changeJsonFile, stampOf } from '../../platform/config/config-file.ts';
import { openText, readText } from '../../platform/config/document.ts';
import { versionOf } from '../../platform/ids.ts';

const WRAPPERS = ['mcpServers', 'servers'] as const;

export interface FoundServer {
  name: string;
  path: string;
  /** Absent if it is broken. */
  definition?: McpDefinition;
  problem?: Text;
  version: number;
}

function read(path: string) {
  const readAs = openText(path, stripJsonComments(readText(path)));
  const content = readAs(z.record(z.string(), z.unknown()));
  return { readAs, content, wrapper: WRAPPERS.find((key) => Object.hasOwn(content, key)) };
}

/** A broken server hides no other. */
export function serversIn(path: string): FoundServer[] {
  if (!stampOf(path)) return [];
  const { readAs, content, wrapper } = read(path);
  const names = Object.keys(wrapper ? Object(content[wrapper]) : content).filter(
    (name) => wrapper || !['$schema', 'inputs'].includes(name),
  );
  return names.map((name): FoundServer => {
    const one = z.object({ [name]: McpDefinition });
    try {
      const parsed = wrapper ? readAs(z.object({ [wrapper]: one }))[wrapper] : readAs(one);
      const definition = parsed?.[name] as McpDefinition;
      return { name, path, definition, version: versionOf(Buffer.from(JSON.stringify(definition))) };
    } catch (error) {
      return { name, path, problem: wordsOf(error), version: 0 };
    }
  });
}

/** Null removes it. The file may hold keys, so only its owner can read it. */
export function writeServer(path: string, name: string, definition: McpDefinition | null): void {
  const { content, wrapper } = stampOf(path) ? read(path) : { content: {}, wrapper: WRAPPERS[0] };
  const old = Object((wrapper ? Object(content)[wrapper] : content)?.[name]);
  const gone = (keys: object) => Object.fromEntries(Object.keys(keys).map((key) => [key, null]));
  const entry = definition && {
    ...gone(McpDefinition.shape),
    ...definition,
    ...Object.fromEntries(
      (['env', 'headers'] as const).flatMap((key) =>
        definition[key] ? [[key, { ...gone(old[key] ?? {}), ...definition[key] }]] : [],
      ),
    ),
  };
  changeJsonFile(path, z.unknown(), wrapper ? { [wrapper]: { [name]: entry } } : { [name]: entry }, 0o600);
}
