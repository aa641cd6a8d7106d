import { z } from 'zod';
import { Config, ProviderName } from '../../contract/config.ts';
import { MusterError } from '../../contract/errors.ts';
import { invalidInput, parseInput } from '../../contract/input.ts';
import type { Connection, ConnectionTest, Provider, ProviderChanges } from '../../contract/settings.ts';
import type { Engine } from '../../engine/engine.ts';
import { withChanges } from '../../platform/config/config-file.ts';
import { callModel } from '../../platform/models/call.ts';
import { describeProvider, knownProviders, type ProviderSources, resolveModel } from '../../platform/models/catalog.ts';
import type { ModelFailure } from '../../platform/models/failure.ts';
import { listModels } from '../../platform/models/listing.ts';
import type { Settings } from './settings.ts';

const TEST_TIMEOUT_SECONDS = 60;

export class Providers {
  constructor(
    private readonly engine: Engine,
    private readonly settings: Settings,
  ) {}

  async list(): Promise<Provider[]> {
    const { models, pauses, db, clock } = this.engine;
    const sources = models.sources();
    const paused = await pauses.list(db, clock.now());
    return [...new Set([...knownProviders.keys(), ...Object.keys(sources.providers)])].map((name) => {
      const { type, baseUrl, apiKey, keyVariable, problem } = describeProvider(name, sources);
      return {
        name,
        type,
        base_url: baseUrl || null,
        built_in: knownProviders.has(name),
        configured: Object.hasOwn(sources.providers, name) || Object.hasOwn(sources.savedKeys, name),
        key: apiKey ? (keyVariable ? 'variable' : 'saved') : problem ? 'missing' : 'not_needed',
        key_variable: keyVariable ?? null,
        models: (Object.hasOwn(sources.providers, name) && sources.providers[name]?.models) || {},
        example_model: knownProviders.get(name)?.example ?? null,
        problem: problem ?? null,
        pause: paused.find(({ provider }) => provider === name) ?? null,
      };
    });
  }

  /** How providers would be reached with these changes made. */
  #draft(name: string, { api_key, ...connection }: ProviderChanges): ProviderSources {
    parseInput(z.object({ name: ProviderName }), { name });
    const current = this.engine.models.sources();
    const { providers } = parseInput(Config, { providers: withChanges(current.providers, { [name]: connection }) });
    const { baseUrl } = describeProvider(name, { ...current, providers });
    if (!baseUrl)
      throw invalidInput([{ path: ['base_url'], message: 'Give its address, such as http://127.0.0.1:8000/v1.' }]);
    // A saved key would win over the variable that the person has just named.
    const key = api_key ? { key: api_key, origin: new URL(baseUrl).origin } : connection.api_key_env ? null : api_key;
    const savedKeys = withChanges(current.savedKeys, { [name]: key }) as ProviderSources['savedKeys'];
    return { ...current, providers, savedKeys };
  }

  async save(name: string, changes: ProviderChanges): Promise<Provider> {
    const { config, models } = this.engine;
    const { api_key: _, ...connection } = changes;
    const key = this.#draft(name, changes).savedKeys[name];
    config.change({ providers: { [name]: connection } });
    if (key || models.keys.read()[name]) models.keys.change({ [name]: key ?? null });
    await this.settings.apply();
    return (await this.list()).find((provider) => provider.name === name) as Provider;
  }

  async remove(name: string): Promise<void> {
    const { config, models } = this.engine;
    const provider = (await this.list()).find((provider) => provider.name === name);
    if (!provider) throw new MusterError('not_found', `There is no provider "${name}".`);
    config.change({ providers: { [name]: null } });
    if (models.keys.read()[name]) models.keys.change({ [name]: null });
    await this.settings.apply();
  }

  async test(name: string, { model, ...connection }: Connection & { model?: string }): Promise<ConnectionTest> {
    const sources = this.#draft(name, connection);
    const { problem, ...provider } = describeProvider(name, sources);
    if (problem) return { ok: false, problem: { kind: 'account', message: problem }, models: [] };
    const listing = await listModels(provider, this.engine.env);
    // Some servers list their models for anyone, and some list none, so only a request is proof.
    const failure = model ? await this.#ask(`${name}/${model}`, sources) : listing.failure;
    return {
      ok: !failure,
      problem: failure ? { kind: failure.kind, message: failure.message } : null,
      models: listing.ids,
    };
  }

  async #ask(name: string, sources: ProviderSources): Promise<ModelFailure | undefined> {
    const { env, clock } = this.engine;
    const { failure } = await callModel(
      {
        model: { ...resolveModel(name, sources), maxOutput: 64 },
        prompt: [{ role: 'user', content: [{ type: 'text', text: 'Reply with the word OK.' }] }],
        // A model that cannot call tools is of no use to an agent, and its server refuses this.
        tools: [
          {
            type: 'function',
            name: 'note',
            description: 'Keep a note.',
            inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
            strict: false,
          },
        ],
        estimatedInput: 50,
        cacheKey: 'connection-test',
      },
      { env, clock, stallTimeoutSeconds: TEST_TIMEOUT_SECONDS, signal: new AbortController().signal },
    );
    return failure;
  }
}
