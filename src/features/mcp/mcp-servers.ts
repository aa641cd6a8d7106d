import { join } from 'node:path';
import type { Agent } from '../../contract/agent.ts';
import { MusterError, problemOf, wordsOf } from '../../contract/errors.ts';
import { suggest } from '../../contract/input.ts';
import {
  chosenUse,
  type HiddenMcpServer,
  type McpDefinition,
  type McpServer,
  PROJECT_MCP_FILES,
} from '../../contract/mcp.ts';
import type { BrokenFile } from '../../contract/skill.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import type { Profile } from '../../engine/agent/engine.ts';
import type { Engine } from '../../engine/engine.ts';
import { localSpec } from '../../engine/workspaces/project.ts';
import { type BoardRecord, type Boards, boardWorkspace } from '../boards/boards.ts';
import { type Listing, Listings, requiredIsDown, type UsableServer, withVariables } from './listings.ts';
import { say } from './phrases.ts';
import { withSecretsHidden, withSecretsOf } from './secrets.ts';
import { type FoundServer, serversIn, writeServer } from './server-files.ts';
import { runsInWorktree, tryServer } from './trial.ts';

// Which MCP servers there are, which an agent may use, and whether they answer.

interface Entry extends FoundServer {
  project?: string;
  isAccepted: boolean;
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
  #entries(board: BoardRecord | undefined) {
    const entries: Entry[] = [];
    const broken: Unrendered<BrokenFile>[] = [];
    const hidden: Unrendered<HiddenMcpServer>[] = [];
    const folder = board && localSpec(this.engine, boardWorkspace(board.id, board)).folder;
    for (const path of [
      this.engine.home.mcpFile,
      ...(folder ? PROJECT_MCP_FILES.map((name) => join(folder, name)) : []),
    ]) {
      const project = path === this.engine.home.mcpFile ? undefined : folder;
      try {
        for (const found of serversIn(path)) {
          const { name, version } = found;
          const namesake = entries.find((other) => other.name === name);
          const isAccepted = !project || !!board?.settings.accepted_mcp.includes(version);
          if (!namesake) entries.push({ ...found, project, isAccepted });
          else if (namesake.version !== version)
            hidden.push({ name, path, message: say.hiddenByNamesake({ name, path, other: namesake.path }) });
        }
      } catch (error) {
        broken.push({ path, message: wordsOf(error) });
      }
    }
    return { entries, broken, hidden };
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

  list(board: BoardRecord | undefined) {
    const { entries, ...unusable } = this.#entries(board);
    const items = entries.map((entry): Unrendered<McpServer> => {
      const { name, path, version, project, definition = {} } = entry;
      return {
        name,
        path,
        version,
        source: project ? 'repository' : 'home',
        is_accepted: entry.isAccepted,
        // What is to be accepted is shown whole.
        definition: project ? definition : withSecretsHidden(definition),
        problem:
          entry.isAccepted || entry.problem
            ? (this.#problemOf(entry) ?? this.listings.last({ name, definition, project })?.problem ?? null)
            : null,
      };
    });
    return { items, ...unusable };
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

  #atHome(name: string): Entry | undefined {
    return this.#entries(undefined).entries.find((entry) => entry.name === name);
  }

  add(name: string, definition: McpDefinition): void {
    if (this.#atHome(name)) {
      const message = say.nameTaken({ name });
      throw new MusterError('already_exists', message, { fields: { name: message } });
    }
    this.save(name, definition);
  }

  save(name: string, definition: McpDefinition): void {
    writeServer(this.engine.home.mcpFile, name, withSecretsOf(this.#atHome(name)?.definition ?? {}, definition));
  }

  remove(name: string): void {
    writeServer(this.engine.home.mcpFile, this.#named(name, undefined).name, null);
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

  /** If the server is back, the runs that waited for it wake. */
  async test(name: string, board: BoardRecord | undefined): Promise<Omit<Listing, 'at'>> {
    const entry = this.#named(name, board);
    const problem = this.#problemOf(entry);
    if (problem) return { problem, tools: [] };
    const server = { name, definition: entry.definition ?? {}, project: entry.project };
    const key = `${name} ${entry.version} ${board?.id}`;
    const probing = this.#probing.get(key) ?? this.#probe(server, board).finally(() => this.#probing.delete(key));
    this.#probing.set(key, probing);
    return probing;
  }

  async #probe(server: UsableServer, board: BoardRecord | undefined): Promise<Listing> {
    const { db, events, runs } = this.engine;
    const { signal } = this.#closed;
    const before = this.listings.last(server);
    const listing = await this.listings.refresh(server, () => tryServer(this.engine, server, board, signal));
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
      // A list of agents is no reason to run a set-up.
      const mayNeedSetup =
        runsInWorktree(definition) && (boards[index]?.settings.setup || boards[index]?.settings.install);
      const fresh = mayNeedSetup ? undefined : (this.listings.recent(server) ?? this.test(name, boards[index]));
      Promise.resolve(fresh).catch(() => {});
      const problem = (this.listings.last(server) ?? (await fresh))?.problem;
      if (problem) return { ...agent, cannot_start: requiredIsDown(name, problem) };
    }
    return agent;
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.allSettled(this.#probing.values());
  }
}
