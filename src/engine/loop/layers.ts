// The system prompt, layer by layer. A session and the agent's page both get it from here.

import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type ContextLayer, workspaceFiles } from '../../contract/agent.ts';
import { messageOf } from '../../contract/errors.ts';
import { stampOf } from '../../platform/config/config-file.ts';
import type { Excerpt, Repository } from '../../platform/git/repository.ts';
import { Memo } from '../../platform/memo.ts';
import { spellingAmong } from '../../platform/paths.ts';
import type { Engine } from '../engine.ts';
import { FileAccess } from '../workspaces/file-access.ts';
import { CHAT_CONSTRAINTS, SUB_AGENT_CONSTRAINTS, TASK_CONSTRAINTS } from './prompt.ts';
import { skillsLayer } from './skills.ts';

const RULE_FILES = ['AGENTS.md', 'CLAUDE.md'];
const MAX_RULE_BYTES = 40_000;
const MAX_WORKSPACE_FILE_BYTES = 20_000;

const whole = (kind: ContextLayer['kind'], source: string | null, text: string): ContextLayer => ({
  kind,
  source,
  text,
  truncated: false,
  problem: null,
});

const filesRead = new Memo(200);

export async function nameIn(folder: string, wanted: string): Promise<string> {
  return existsSync(join(folder, wanted)) ? wanted : spellingAmong(await readdir(folder).catch(() => []), wanted);
}

async function layerOf(
  kind: ContextLayer['kind'],
  folder: string,
  name: string,
  read: () => Promise<Excerpt | undefined>,
): Promise<ContextLayer> {
  const empty = whole(kind, join(folder, name), '');
  try {
    const file = await read();
    if (!file) return empty;
    const truncated = file.size > file.bytes.length;
    const text = new TextDecoder('utf-8', { fatal: true }).decode(file.bytes, { stream: truncated });
    return { ...whole(kind, join(folder, file.name), text.replaceAll('\r\n', '\n').trim()), truncated };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return empty;
    const isNoText = code === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    return { ...empty, problem: isNoText ? `${name} is not UTF-8 text. Save it as UTF-8.` : messageOf(error) };
  }
}

async function fileLayer(
  kind: ContextLayer['kind'],
  folder: string,
  wanted: string,
  maxBytes: number,
): Promise<ContextLayer> {
  const name = await nameIn(folder, wanted);
  // An agent may have made the file a link to anywhere.
  const read = async () =>
    (await FileAccess.within(folder)).withFile(name, async (handle, size) => {
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(maxBytes), 0, maxBytes, 0);
      return { name, bytes: buffer.subarray(0, bytesRead), size };
    });
  return layerOf(kind, folder, name, () => filesRead.of([folder, name, maxBytes, stampOf(join(folder, name))], read));
}

const constraints = { chat: CHAT_CONSTRAINTS, task: TASK_CONSTRAINTS, sub_agent: SUB_AGENT_CONSTRAINTS };

/** `folder` is the project's. */
export async function agentLayers(
  engine: Engine,
  kind: keyof typeof constraints,
  agentId: string,
  folder?: string,
): Promise<ContextLayer[]> {
  const profile = { ...engine.profileOf(agentId) };
  return [
    whole('constraints', null, constraints[kind]),
    whole('delegation', null, engine.delegation.guideFor(profile)),
    skillsLayer(engine.skillsIn(folder), profile),
    whole('system_prompt', profile.file, profile.systemPrompt.trim()),
    ...(await Promise.all(
      workspaceFiles.map((name) => fileLayer('workspace_file', profile.folder, name, MAX_WORKSPACE_FILE_BYTES)),
    )),
  ];
}

/** `unmade` is the commit that the folder will hold, if it is not there yet. */
export async function projectLayer(
  folder: string,
  unmade?: { repository: Repository; commit: string },
): Promise<ContextLayer> {
  const layers = await Promise.all(
    RULE_FILES.map((name) =>
      unmade
        ? layerOf('project_rules', folder, name, () =>
            unmade.repository.readTopFile(unmade.commit, name, MAX_RULE_BYTES),
          )
        : fileLayer('project_rules', folder, name, MAX_RULE_BYTES),
    ),
  );
  return layers.find(({ text }) => text) ?? layers.find(({ problem }) => problem) ?? whole('project_rules', null, '');
}

/** It names no path of the agent's, since its id is part of those. */
export function systemPromptOf(layers: ContextLayer[]): string {
  const parts = layers.flatMap(({ kind, source, text, truncated }) => {
    const file = basename(source ?? '');
    const heading = {
      constraints: '',
      delegation: '',
      skills: '',
      system_prompt: '# Your instructions\n\nThey apply within the rules above.\n\n',
      workspace_file: `# From your ${file}\n\n`,
      project_rules: `# The project's rules\n\nThese come from the project's ${file}. Follow them, except where the task says otherwise.\n\n`,
    }[kind];
    const cut = kind === 'project_rules' ? `[Cut for length. Read ${file} for the rest.]` : '[Cut for length.]';
    return text ? `${heading}${text}${truncated ? `\n\n${cut}` : ''}` : [];
  });
  return parts.join('\n\n');
}
