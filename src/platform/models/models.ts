import { join } from 'node:path';
import { z } from 'zod';
import type { Config, ProviderConfig } from '../../contract/config.ts';
import { ifUsable, MusterError, problemOf } from '../../contract/errors.ts';
import { fields } from '../../contract/input.ts';
import { ApiKey } from '../../contract/settings.ts';
import type { Text } from '../../contract/text.ts';
import { systemClock } from '../clock.ts';
import { ConfigFile } from '../config/config-file.ts';
import type { Env, Home } from '../config/home.ts';
import {
  describeModel,
  listEntry,
  type Model,
  type ModelSources,
  noModelAdvice,
  resolveModel,
  usableProvider,
} from './catalog.ts';
import { ListedModels, SHORT_WAIT_MS } from './listed.ts';
import { say } from './phrases.ts';
import { describeProvider, type ProviderSources } from './provider.ts';

const SavedKeys = z.record(z.string(), fields({ key: ApiKey, origin: z.string() }));

/** The models that a home can call. */
export class Models {
  readonly keys: ConfigFile<ProviderSources['savedKeys']>;
  readonly listed: ListedModels;
  /** Providers that this process itself serves. */
  readonly own: Record<string, ProviderConfig> = {};

  constructor(
    home: Home,
    private readonly config: ConfigFile<Config>,
    private readonly env: Env,
    clock = systemClock,
  ) {
    this.keys = new ConfigFile(home.keysFile, SavedKeys, 0o600);
    this.listed = new ListedModels(join(home.data, 'listed-models.json'), env, clock);
  }

  sources({ providers } = this.config.read()): ModelSources {
    const listed = this.listed.factsOf.bind(this.listed);
    return { providers, savedKeys: this.keys.read(), env: this.env, listed };
  }

  describe(name: string) {
    return describeProvider(name, this.sources());
  }

  /** The model may not be usable, as when its provider has no key. */
  describeModel(provider: string, id: string): Model {
    return describeModel(this.describe(provider), id, this.sources());
  }

  /** Has providers list their models, for those of which the settings and the price list leave something unknown. */
  async learn(...names: (string | null | undefined)[]): Promise<void> {
    const asked = [...new Set(names)].map(async (name) => {
      const model = ifUsable(() => this.resolve(name));
      if (!model || Object.hasOwn(this.own, model.provider.name)) return;
      const configured = this.config.lastValid.providers[model.provider.name]?.models?.[model.id];
      const entry = listEntry(model);
      const isKnown = (configured?.context ?? entry?.model.context_window) && (configured?.price ?? entry);
      if (!isKnown) await this.listed.refresh(model.provider);
    });
    await Promise.all(asked);
  }

  /** Asks the providers of these models what they list now. */
  async check(names: (string | null)[]): Promise<void> {
    const providers = names.flatMap((name) => ifUsable(() => this.resolve(name))?.provider ?? []);
    const distinct = [...new Map(providers.map((provider) => [provider.name, provider])).values()];
    await Promise.all(distinct.map((provider) => this.listed.check(provider, SHORT_WAIT_MS)));
  }

  /** This only warns. A list can be wrong, so work is tried all the same. */
  whyMissing(chosen: string | null): Text | null {
    const model = ifUsable(() => this.resolve(chosen));
    return model && this.listed.lacks(model) ? say.notListed({ provider: model.provider.name, id: model.id }) : null;
  }

  /** Every start asks this, so it does without the price list. */
  problemWith(chosen: string | null): Text | null {
    return problemOf(() => usableProvider(...this.#lookUp(chosen)));
  }

  /** With none chosen, the default model. */
  resolve(chosen: string | null | undefined): Model {
    return resolveModel(...this.#lookUp(chosen));
  }

  #lookUp(chosen: string | null | undefined): [name: string, sources: ModelSources] {
    const config = this.config.read();
    const name = chosen ?? config.default_model;
    if (!name) throw new MusterError('needs_setup', say.noModel({ advice: noModelAdvice(this.env) }));
    const sources = this.sources(config);
    return [name, { ...sources, providers: { ...this.own, ...sources.providers } }];
  }
}
