// What the engine knows of an MCP server.

import type { Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import { WordedError, wordsOf } from '../../contract/errors.ts';
import type { McpDefinition } from '../../contract/mcp.ts';
import type { Text } from '../../contract/text.ts';
import type { Clock } from '../../platform/clock.ts';
import { type Env, userHome } from '../../platform/config/home.ts';
import { say } from './phrases.ts';

export interface UsableServer {
  name: string;
  definition: McpDefinition;
  /** The folder of the repository that it comes from. */
  project?: string;
  isRequired?: boolean;
}

/** Fills in ${VAR}, ${VAR:-default}, and VS Code's ${env:VAR}, ${workspaceFolder} and ${userHome}. Throws for one that has no value. */
export function withVariables(definition: McpDefinition, env: Env, folder: string): McpDefinition {
  const known = new Map(
    Object.entries({ ...env, workspaceFolder: folder, CLAUDE_PROJECT_DIR: folder, userHome: userHome(env) }),
  );
  const fill = (text: string) =>
    text.replaceAll(/\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g, (whole, name: string, otherwise: string | undefined) => {
      const value = known.get(name) || (otherwise ?? known.get(name));
      if (value !== undefined) return value;
      throw new WordedError(
        /^\w+$/.test(name) ? say.needsVariable({ name }) : say.cannotFill({ whole, example: `\${A_VARIABLE}` }),
      );
    });
  return JSON.parse(JSON.stringify(definition), (_, value) => (typeof value === 'string' ? fill(value) : value));
}

export interface Listing {
  at: number;
  tools: ListedTool[];
  problem: Text | null;
}

const [TRUSTED_MS, RETRIED_AFTER_MS] = [10 * 60_000, 30_000];

/** What each server last offered, so that a run starts one only when it calls it. */
export class Listings {
  readonly #known = new Map<string, Listing>();

  constructor(private readonly clock: Clock) {}

  static #keyOf = ({ name, definition, project }: UsableServer) => JSON.stringify([name, definition, project]);

  last(server: UsableServer): Listing | undefined {
    return this.#known.get(Listings.#keyOf(server));
  }

  recent(server: UsableServer): Listing | undefined {
    const listing = this.last(server);
    return listing && this.clock.now() - listing.at < (listing.problem ? RETRIED_AFTER_MS : TRUSTED_MS)
      ? listing
      : undefined;
  }

  async refresh(server: UsableServer, list: () => Promise<ListedTool[]>, signal?: AbortSignal): Promise<Listing> {
    const found = await list().then(
      (tools) => ({ tools, problem: null }),
      (error) => ({ tools: [], problem: wordsOf(error) }),
    );
    signal?.throwIfAborted();
    const listing = { ...found, at: this.clock.now() };
    this.#known.set(Listings.#keyOf(server), listing);
    return listing;
  }
}

export const requiredIsDown = (name: string, why: Text) => say.requiredIsDown({ name, why });
