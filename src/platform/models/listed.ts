// What providers' own lists have said of their models. It is kept in a file, so that a restart during an outage loses no price.
import { readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { ModelConfig } from '../../contract/config.ts';
import type { Clock } from '../clock.ts';
import { stampOf } from '../config/config-file.ts';
import type { Env } from '../config/home.ts';
import type { ListedFacts, Model } from './catalog.ts';
import { isListed, listModels, type ModelList } from './listing.ts';
import type { Provider } from './provider.ts';

/** A local server's context changes when it is started again. */
const [FRESH_MS, FRESH_FAILURE_MS] = [3_600_000, 60_000];
/** Work waits for this list, and can do without it. */
export const SHORT_WAIT_MS = 5000;

/** By address, then by model. */
const Lists = z.record(z.string(), z.record(z.string(), ModelConfig));

/** Each key may see other models. */
const accountOf = ({ baseUrl, apiKey }: Provider) => `${baseUrl} ${apiKey}`;

export class ListedModels {
  #lists: z.output<typeof Lists> = {};
  #readAt = '';
  readonly #asked = new Map<string, { until: number; list: Promise<ModelList> }>();
  readonly #checked = new Map<string, { until: number; list: ModelList }>();
  readonly #servedUnlisted = new Set<string>();

  constructor(
    private readonly path: string,
    private readonly env: Env,
    private readonly clock: Clock,
  ) {}

  #read() {
    const stamp = stampOf(this.path);
    if (stamp === this.#readAt) return this.#lists;
    this.#readAt = stamp;
    try {
      this.#lists = Lists.parse(JSON.parse(readFileSync(this.path, 'utf8')));
    } catch {
      // The file is only a copy, and is written anew with the next list.
    }
    return this.#lists;
  }

  factsOf({ baseUrl }: Provider, id: string): ListedFacts | undefined {
    const list = this.#read()[baseUrl];
    return list && Object.hasOwn(list, id) ? list[id] : undefined;
  }

  /** By the last check. A provider that gave no list says nothing against a model. */
  lacks({ provider, id }: Model): boolean {
    const { list, until = 0 } = this.#checked.get(accountOf(provider)) ?? {};
    if (!list || list.failure || until <= this.clock.now()) return false;
    return !isListed(list, id) && !this.#servedUnlisted.has(`${accountOf(provider)} ${id}`);
  }

  /** A gateway may serve more than it lists. */
  noteAnswer(model: Model): void {
    if (this.lacks(model)) this.#servedUnlisted.add(`${accountOf(model.provider)} ${model.id}`);
  }

  /** Asks now, for a person. */
  async check(provider: Provider, timeoutMs?: number): Promise<ModelList> {
    const list = await this.#fetch(provider, timeoutMs);
    this.#checked.set(accountOf(provider), { until: this.clock.now() + FRESH_MS, list });
    return list;
  }

  async #fetch(provider: Provider, timeoutMs?: number): Promise<ModelList> {
    const list = await listModels(provider, this.env, timeoutMs);
    const known = this.#read();
    if (!list.failure && JSON.stringify(list.facts) !== JSON.stringify(known[provider.baseUrl] ?? {})) {
      this.#lists = { ...known, [provider.baseUrl]: list.facts };
      // With a full disk this process still knows the list.
      await writeFileAtomic(this.path, JSON.stringify(this.#lists)).catch(() => {});
    }
    return list;
  }

  /** Asks unless that was done lately. */
  async refresh(provider: Provider): Promise<void> {
    const [key, now] = [accountOf(provider), this.clock.now()];
    let asked = this.#asked.get(key);
    if (!asked || asked.until <= now) {
      asked = { until: now + FRESH_MS, list: this.#fetch(provider, SHORT_WAIT_MS) };
      this.#asked.set(key, asked);
    }
    const { failure } = await asked.list;
    if (failure && failure.kind !== 'no_such_model') asked.until = Math.min(asked.until, now + FRESH_FAILURE_MS);
  }
}
