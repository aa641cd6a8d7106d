// Agents are folders in the home, which people also edit by hand. Nothing here waits, so no two changes can interleave.

import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { type Agent, type AgentChanges, AgentFile, type NewAgent, workspaceFiles } from '../../contract/agent.ts';
import { MusterError, WordedError, wordsOf } from '../../contract/errors.ts';
import { check, invalidInput, saying, suggest } from '../../contract/input.ts';
import { type Language, languageOfEnv } from '../../contract/language.ts';
import { AgentId } from '../../contract/plan.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import { programProblem } from '../../engine/agent/acp/installed.ts';
import { unenforceable } from '../../engine/agent/acp/terms.ts';
import type { Profile } from '../../engine/agent/engine.ts';
import { starterText } from '../../engine/agent/starter-files.ts';
import { ToolError } from '../../engine/sessions/tool-error.ts';
import { isoTime } from '../../platform/clock.ts';
import { changeJsonFile, stampOf, withChanges } from '../../platform/config/config-file.ts';
import { readDocument } from '../../platform/config/document.ts';
import type { Env, Home } from '../../platform/config/home.ts';
import { newId, versionOf } from '../../platform/ids.ts';
import type { Models } from '../../platform/models/models.ts';
import { say } from './phrases.ts';
import { refuseBadChanges } from './validation.ts';

/** Until a person gives it a name and a description, it has Muster's, in the reader's language. */
const FIRST_ID = 'main';
const DEFAULT_IDLE_MINUTES = 4320;

interface Stored {
  stamp: string;
  version: number;
  written: AgentFile;
  profile?: Profile;
  error: Text | null;
}

const realFolder = (path: string) => (existsSync(path) ? realpathSync.native(path) : path);

const modelNameOf = ({ model }: Pick<Unrendered<Agent>, 'model'>) => model && `${model.provider}/${model.id}`;

export class Agents {
  readonly #read = new Map<string, Stored>();

  constructor(
    private readonly home: Home,
    private readonly models: Models,
    private readonly env: Env,
  ) {}

  folderOf(id: string): string {
    return join(this.home.agents, id);
  }

  #fileOf(id: string): string {
    return join(this.folderOf(id), 'agent.json');
  }

  /** No agent's id has a dot. */
  get #defaultFile(): string {
    return join(this.home.agents, 'default.txt');
  }

  /** There is always at least one. */
  ids(): string[] {
    const isAgent = (name: string) =>
      !name.startsWith('.') && statSync(this.folderOf(name), { throwIfNoEntry: false })?.isDirectory();
    const ids = existsSync(this.home.agents) ? readdirSync(this.home.agents).filter(isAgent).sort() : [];
    if (ids.length > 0) return ids;
    this.#write({ id: FIRST_ID });
    return [FIRST_ID];
  }

  has(id: string): boolean {
    return (this.#read.has(id) && existsSync(this.folderOf(id))) || this.ids().includes(id);
  }

  /** Differs after every change to any of them. */
  get stamp(): string {
    return [stampOf(this.#defaultFile), ...this.ids().map((id) => `${id} ${stampOf(this.#fileOf(id))}`)].join();
  }

  get defaultId(): string {
    const ids = this.ids();
    const named = stampOf(this.#defaultFile) ? readFileSync(this.#defaultFile, 'utf8').trim().toLowerCase() : '';
    return [named, FIRST_ID].find((id) => ids.includes(id)) ?? (ids[0] as string);
  }

  list(): Unrendered<Agent>[] {
    const { defaultId } = this;
    return this.ids().map((id) => this.#view(id, defaultId));
  }

  get(id: string): Unrendered<Agent> {
    const ids = this.ids();
    if (!ids.includes(id)) throw new MusterError('not_found', say.noAgent({ id, suggestion: suggest(id, ids) }));
    return this.#view(id, this.defaultId);
  }

  checkModels(): Promise<void> {
    return this.models.check([null, ...this.list().flatMap((agent) => (agent.acp ? [] : modelNameOf(agent)))]);
  }

  /** The agent that a task names, or else the default one. `path` is where it is named. */
  choose(named: string | undefined, path: PropertyKey[] = ['agent']): string {
    if (named === undefined) return this.defaultId;
    const ids = this.ids();
    if (ids.includes(named)) return named;
    throw invalidInput([{ path, message: say.noAgent({ id: named, suggestion: suggest(named, ids) }) }]);
  }

  /** As a model names it. */
  named(given: string): Unrendered<Agent> {
    const wanted = given.trim().toLowerCase().replace(/^@/, '');
    const all = this.list();
    const agent = all.find(({ id }) => id === wanted) ?? all.find(({ name }) => name.toLowerCase() === wanted);
    if (!agent) throw new ToolError(`There is no agent "${given}". Name one that is listed, or leave "agent" out.`);
    return agent;
  }

  discoverableBy(id: string): { name: string; description: string }[] {
    const others = this.ids().flatMap((other) => (other === id ? [] : this.#configured(other)));
    return others.flatMap(({ name, description, allow_discovery }) => (allow_discovery ? { name, description } : []));
  }

  profileOf(id: string): Profile {
    const known = this.#read.get(id);
    const isAsRead = known?.profile && known.stamp && known.stamp === stampOf(known.profile.file);
    if (!isAsRead && !this.has(id)) throw new MusterError('needs_setup', missingAgent(id));
    const stored = isAsRead ? known : this.#stored(id);
    stored.profile ??= this.#profileOf(id);
    const workspace = () => join(this.folderOf(id), 'workspace');
    return {
      ...stored.profile,
      // The folder may be a link that a person moves.
      get folder() {
        return realFolder(workspace());
      },
    };
  }

  #profileOf(id: string): Profile {
    const agent = this.#configured(id);
    if (agent.error) throw new MusterError('needs_setup', say.cannotStart({ id, error: agent.error }));
    return {
      id,
      name: agent.identity.name ?? agent.name,
      model: modelNameOf(agent),
      fallbackModels: agent.fallback_models,
      effort: agent.thinking_effort,
      systemPrompt: agent.system_prompt,
      tools: agent.tools,
      skills: agent.skills,
      mcp: agent.mcp,
      acp: agent.acp,
      approve: agent.approve,
      budget: agent.budget,
      file: agent.file,
      folder: agent.workspace,
    };
  }

  create(input: NewAgent, language = languageOfEnv(this.env)): Unrendered<Agent> {
    const { id } = input;
    if (this.ids().some((other) => other.toLowerCase() === id)) {
      const message = say.idTaken({ id });
      throw new MusterError('already_exists', message, { fields: { id: message } });
    }
    const identity = { ...input.identity, mention_patterns: input.identity?.mention_patterns ?? [`@${id}`] };
    refuseBadChanges({ ...input, identity }, { id, model: null }, this.list(), this.models);
    // Which agent is the default must not depend on what this one is called.
    if (!stampOf(this.#defaultFile)) this.setDefault(this.defaultId);
    this.#write({ ...input, name: input.name ?? id, identity }, language);
    return this.get(id);
  }

  change(id: string, { version, ...changes }: AgentChanges): Unrendered<Agent> {
    const agent = this.get(id);
    if (version !== agent.version) {
      // As when a save is sent again, because its answer was lost.
      const written = withChanges({}, this.#stored(id).written);
      if (!agent.error && isDeepStrictEqual(withChanges(written, changes), written)) return agent;
      throw new MusterError('stale_version', say.staleVersion({ name: agent.name }), {
        current: agent,
      });
    }
    if (agent.error) throw new MusterError('invalid_input', say.mendFirst({ error: agent.error }));
    refuseBadChanges(changes, agent, this.list(), this.models);
    changeJsonFile(agent.file, AgentFile, changes);
    return this.get(id);
  }

  setDefault(id: string): Unrendered<Agent> {
    const { error } = this.get(id);
    if (error && id !== this.defaultId) throw new MusterError('illegal_move', say.brokenDefault({ id, error }));
    writeFileAtomic.sync(this.#defaultFile, `${id}\n`);
    return this.get(id);
  }

  /** The folder is made aside and moved into place, so that a crash leaves a whole agent or none. */
  #write(content: NewAgent, language = languageOfEnv(this.env)): void {
    const draft = join(this.home.agents, `.${newId('new')}`);
    try {
      mkdirSync(join(draft, 'workspace'), { recursive: true });
      changeJsonFile(join(draft, 'agent.json'), AgentFile, content);
      for (const name of workspaceFiles) writeFileSync(join(draft, 'workspace', name), starterText(name, language));
      renameSync(draft, this.folderOf(content.id));
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }

  #stored(id: string): Stored {
    const path = this.#fileOf(id);
    const [stamp, known] = [stampOf(path), this.#read.get(id)];
    if (known?.stamp === stamp && !known.error) return known;
    // While the file is broken, its messages must not go to another agent.
    const stored: Stored = { stamp, version: 0, written: { identity: known?.written.identity }, error: null };
    try {
      const [badName] = check(AgentId, id).problems ?? [];
      if (badName) throw new WordedError(say.renameFolder({ folder: this.folderOf(id), cause: badName.message }));
      if (stamp) stored.version = versionOf(readFileSync(path));
      if (stamp && statSync(path).size === 0) throw new WordedError(say.emptyFile({ path }));
      const isOwnId = z.literal(id, saying(say.notFolderName({ id })));
      stored.written = readDocument(path, AgentFile.extend({ id: isOwnId.optional() }));
    } catch (error) {
      stored.error = wordsOf(error);
    }
    this.#read.set(id, stored);
    return stored;
  }

  #configured(id: string): Omit<Unrendered<Agent>, 'is_default' | 'created_at' | 'model_missing' | 'cannot_start'> {
    const { written, version, error } = this.#stored(id);
    const workspace = join(this.folderOf(id), 'workspace');
    return {
      id,
      ...this.#naming(id, 'en'),
      identity: {
        name: written.identity?.name ?? null,
        mention_patterns: written.identity?.mention_patterns ?? [`@${id}`],
      },
      model: written.model ?? null,
      fallback_models: written.fallback_models ?? null,
      thinking_effort: written.thinking_effort ?? null,
      system_prompt: written.system_prompt ?? '',
      allow_discovery: written.allow_discovery ?? false,
      session_scope: written.session_scope ?? 'per-account-channel-peer',
      session_idle_minutes: written.session_idle_minutes ?? DEFAULT_IDLE_MINUTES,
      session_daily_reset: written.session_daily_reset ?? null,
      tools: written.tools ?? null,
      skills: written.skills ?? null,
      mcp: (written.mcp ?? {}) as Unrendered<Agent>['mcp'],
      acp: written.acp ?? null,
      approve: written.approve ?? [],
      budget: written.budget ?? {},
      version,
      file: this.#fileOf(id),
      workspace: realFolder(workspace),
      error,
    };
  }

  #naming(id: string, language: Language) {
    const { name, description } = this.#stored(id).written;
    return id === FIRST_ID
      ? { name: name ?? say.firstName.in(language), description: description ?? say.firstDescription.in(language) }
      : { name: name ?? id, description: description ?? '' };
  }

  /** As a person reads it. */
  inLanguage(agent: Unrendered<Agent>, language: Language): Unrendered<Agent> {
    return { ...agent, ...this.#naming(agent.id, language) };
  }

  #view(id: string, defaultId: string): Unrendered<Agent> {
    const agent = this.#configured(id);
    const missing = agent.acp || agent.error ? null : this.models.whyMissing(modelNameOf(agent));
    return {
      ...agent,
      is_default: id === defaultId,
      created_at: isoTime(statSync(this.folderOf(id), { throwIfNoEntry: false })?.birthtimeMs ?? 0),
      model_missing: !!missing,
      cannot_start:
        agent.error ??
        (agent.acp
          ? (programProblem(agent.acp, this.env) ?? unenforceable({ ...agent, acp: agent.acp }))
          : (missing ?? this.models.problemWith(modelNameOf(agent)))),
    };
  }
}

export function missingAgent(id: string): Text {
  return say.agentGone({ id });
}
