import { z } from 'zod';
import type { Config, ProviderConfig } from '../../contract/config.ts';
import { MusterError, problemOf } from '../../contract/errors.ts';
import { fields } from '../../contract/input.ts';
import { ApiKey } from '../../contract/settings.ts';
import { ConfigFile } from '../config/config-file.ts';
import type { Env, Home } from '../config/home.ts';
import {
  describeModel,
  describeProvider,
  type Model,
  noModelAdvice,
  type ProviderSources,
  resolveModel,
} from './catalog.ts';

const SavedKeys = z.record(z.string(), fields({ key: ApiKey, origin: z.string() }));

/** The models that a home can call. */
export class Models {
  readonly keys: ConfigFile<ProviderSources['savedKeys']>;
  /** Providers that this process itself serves. */
  readonly own: Record<string, ProviderConfig> = {};

  constructor(
    home: Home,
    private readonly config: ConfigFile<Config>,
    private readonly env: Env,
  ) {
    this.keys = new ConfigFile(home.keysFile, SavedKeys, 0o600);
  }

  sources({ providers } = this.config.read()): ProviderSources {
    return { providers, savedKeys: this.keys.read(), env: this.env };
  }

  describe(name: string) {
    return describeProvider(name, this.sources());
  }

  /** It may not be usable, as when its provider has no key. */
  describeModel(provider: string, id: string): Model {
    return describeModel(this.describe(provider), id, this.sources());
  }

  problemWith(chosen: string | null): string | null {
    return problemOf(() => this.resolve(chosen));
  }

  /** With none chosen, the default model. */
  resolve(chosen: string | null | undefined): Model {
    const config = this.config.read();
    const name = chosen ?? config.default_model;
    if (!name) throw new MusterError('needs_setup', `No model is chosen. ${noModelAdvice(this.env)}`);
    const sources = this.sources(config);
    return resolveModel(name, { ...sources, providers: { ...this.own, ...sources.providers } });
  }
}
