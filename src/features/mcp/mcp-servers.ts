import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Agent } from '../../contract/agent.ts';
import { MusterError, problemOf, wordsOf } from '../../contract/errors.ts';
import { suggest } from '../../contract/input.ts';
import { chosenUse, HIDDEN_VALUE, type McpDefinition, type McpServer, PROJECT_MCP_FILES } from '../../contract/mcp.ts';
import type { BrokenFile } from '../../contract/skill.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import type { Profile } from '../../engine/agent/engine.ts';
import type { Engine } from '../../engine/engine.ts';
import { localSpec } from '../../engine/workspaces/project.ts';
import { folderWorkspace } from '../../engine/workspaces/scratch.ts';
import { Workspace } from '../../engine/workspaces/workspace.ts';
import { newId } from '../../platform/ids.ts';
import { type BoardRecord, type Boards, boardWorkspace } from '../boards/boards.ts';
import { type Listing, Listings, requiredIsDown, type UsableServer, withVariables } from './listings.ts';
import { say } from './phrases.ts';
import { type FoundServer, serversIn, writeServer } from './server-files.ts';

// Which MCP servers there are, which an agent may use, and whether they answer.

interface Entry extends FoundServer {
  project?: string;
  isAccepted: boolean;
}

function mapSecrets(
  definition: McpDefinition,
  change: (value: string, key: string, field: 'env' | 'headers') => string | undefined,
): McpDefinition {
  const mapped = (field: 'env' | 'headers') =>
    definition[field] && {
      [field]: Object.fromEntries(
        Object.entries(definition[field]).map(([key, value]) => [key, change(value, key, field)]),
      ),
    };
  return { ...definition, ...mapped('env'), ...mapped('headers') };
}

export class McpServers {
  readonly #probing = new Map<string, Promise<Listing>>();
  readonly #closed = new AbortController();
  readonly listings: Listings;

  constructor(
    private readonly engine: Engine,
    private readonly boards: Boards,
  ) {
    this.listings = new Listings(engine.clock);
  }

  /** The home's come first, so a repository cannot take the place of one. */
  #entries(board: BoardRecord | undefined): { entries: Entry[]; broken: Unrendered<BrokenFile>[] } {
    const [entries, broken]: [Entry[], Unrendered<BrokenFile>[]] = [[], []];
    const folder = board && localSpec(this.engine, boardWorkspace(board.id, board)).folder;
    for (const path of [
      this.engine.home.mcpFile,
      ...(folder ? PROJECT_MCP_FILES.map((name) => join(folder, name)) : []),
    ]) {
      const project = path === this.engine.home.mcpFile ? undefined : folder;
      try {
        for (const found of serversIn(path).filter(({ name }) => !entries.some((other) => other.name === name)))
          entries.push({
            ...found,
            project,
            isAccepted: !project || !!board?.settings.accepted_mcp.includes(found.version),
          });
      } catch (error) {
        broken.push({ path, message: wordsOf(error) });
      }
    }
    return { entries, broken };
  }

  #problemOf({ problem, definition = {}, isAccepted }: Entry): Text | null {
    if (problem) return problem;
    if (definition.disabled) return say.disabled;
    if (!isAccepted) return say.notAccepted;
    return problemOf(() => withVariables(definition, this.engine.env, ''));
  }

  #named(name: string, board: BoardRecord | undefined): Entry {
    const { entries, broken } = this.#entries(board);
    const entry = entries.find((entry) => entry.name === name);
    if (entry) return entry;
    const names = entries.map(({ name }) => name);
    throw new MusterError('not_found', say.noServer({ name, hint: broken[0]?.message ?? suggest(name, names) }));
  }

  list(board: BoardRecord | undefined): { items: Unrendered<McpServer>[]; broken: Unrendered<BrokenFile>[] } {
    const { entries, broken } = this.#entries(board);
    const items = entries.map((entry): Unrendered<McpServer> => {
      const { name, path, version, project, definition = {} } = entry;
      return {
        name,
        path,
        version,
        source: project ? 'repository' : 'home',
        is_accepted: entry.isAccepted,
        // What is to be accepted is shown whole.
        definition: project
          ? definition
          : mapSecrets(definition, (value) => (value.includes('${') ? value : HIDDEN_VALUE)),
        problem:
          entry.isAccepted || entry.problem
            ? (this.#problemOf(entry) ?? this.listings.last({ name, definition, project })?.problem ?? null)
            : null,
      };
    });
    return { items, broken };
  }

  async usableBy({ mcp }: Profile, boardId: string | null): Promise<UsableServer[]> {
    const { entries, broken } = this.#entries(boardId ? await this.boards.get(this.engine.db, boardId) : undefined);
    for (const name of Object.keys(mcp).filter((name) => name !== '*' && mcp[name] === 'require')) {
      const entry = entries.find((entry) => entry.name === name);
      const problem = entry ? this.#problemOf(entry) : (broken[0]?.message ?? say.addOrDrop);
      if (problem) throw new MusterError('needs_setup', requiredIsDown(name, problem));
    }
    return entries
      .filter((entry) => chosenUse(mcp, entry.name) !== 'disable' && !this.#problemOf(entry))
      .map(({ name, definition = {}, project }) => ({
        name,
        definition,
        project,
        isRequired: chosenUse(mcp, name) === 'require',
      }));
  }

  save(name: string, definition: McpDefinition | null): void {
    const old = definition
      ? this.#entries(undefined).entries.find((entry) => entry.name === name)
      : this.#named(name, undefined);
    const whole =
      definition &&
      mapSecrets(definition, (value, key, field) => (value === HIDDEN_VALUE ? old?.definition?.[field]?.[key] : value));
    writeServer(this.engine.home.mcpFile, name, whole);
  }

  async accept(
    boardId: string,
    name: string,
    { accepted, version }: { accepted: boolean; version: number },
  ): Promise<void> {
    const { db, events, runs } = this.engine;
    await db.transact(async (tx) => {
      const board = await this.boards.get(tx, boardId);
      const entry = this.#named(name, board);
      if (!entry.project || entry.problem)
        throw new MusterError('illegal_move', entry.problem ?? say.needsNoAccepting({ name }));
      if (entry.version !== version) throw new MusterError('stale_version', say.changed({ path: entry.path, name }));
      const accepted_mcp = [
        ...board.settings.accepted_mcp.filter((other) => other !== version),
        ...(accepted ? [version] : []),
      ];
      await this.boards.save(tx, { ...board, settings: { ...board.settings, accepted_mcp } });
      await events.append(tx, { boardId }, 'SETTINGS_CHANGED', {});
      await runs.wakeLacking(tx, ['setup'], { board_id: boardId });
    });
  }

  /** Starts the server in an empty workspace, with the project read-only. If it is back, the runs that waited for it wake. */
  async test(name: string, board: BoardRecord | undefined): Promise<Omit<Listing, 'at'>> {
    const entry = this.#named(name, board);
    const problem = this.#problemOf(entry);
    if (problem) return { problem, tools: [] };
    const server = { name, definition: entry.definition ?? {}, project: entry.project };
    const key = `${name} ${entry.version}`;
    const probing = this.#probing.get(key) ?? this.#probe(server).finally(() => this.#probing.delete(key));
    this.#probing.set(key, probing);
    return probing;
  }

  async #probe(server: UsableServer): Promise<Listing> {
    const { home, env, db, events, runs } = this.engine;
    const { signal } = this.#closed;
    const [id, before] = [newId('trial'), this.listings.last(server)];
    const root = home.workspace(id);
    const workspace = new Workspace(root, folderWorkspace(id, join(root, 'work'), root), env);
    const listing = await this.listings.refresh(server, async () => {
      await mkdir(workspace.files, { recursive: true });
      const { McpConnection } = await import('./connection.ts');
      const place = { workspace, owner: { boardId: null, sessionId: id }, folder: server.project ?? workspace.files };
      const connection = await McpConnection.open(this.engine, server, place, signal);
      return connection.listTools(signal).finally(() => connection.close());
    });
    await workspace.discard();
    if (before && !!before.problem !== !!listing.problem && !signal.aborted)
      await db.transact(async (tx) => {
        await events.append(tx, {}, 'SETTINGS_CHANGED', {});
        if (!listing.problem) await runs.wakeLacking(tx, ['setup']);
      });
    return listing;
  }

  /** Says so if a server that the agent requires is down. It waits only for one that has never been tried. */
  async withRequirements(agent: Unrendered<Agent>): Promise<Unrendered<Agent>> {
    const required = Object.keys(agent.mcp).filter((name) => name !== '*' && agent.mcp[name] === 'require');
    const boards = required.length > 0 ? [undefined, ...(await this.boards.list(this.engine.db))] : [];
    for (const name of agent.cannot_start ? [] : required) {
      const index = boards.findIndex((board) => this.#entries(board).entries.some((entry) => entry.name === name));
      if (index < 0) return { ...agent, cannot_start: requiredIsDown(name, say.addOrDrop) };
      const { definition = {}, project } = this.#named(name, boards[index]);
      const server = { name, definition, project };
      const fresh = this.listings.recent(server) ?? this.test(name, boards[index]);
      Promise.resolve(fresh).catch(() => {});
      const { problem } = this.listings.last(server) ?? (await fresh);
      if (problem) return { ...agent, cannot_start: requiredIsDown(name, problem) };
    }
    return agent;
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.allSettled(this.#probing.values());
  }
}
