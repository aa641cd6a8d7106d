import { z } from 'zod';
import { Config, ProviderName } from '../../contract/config.ts';
import { ifUsable, MusterError } from '../../contract/errors.ts';
import { invalidField, parseInput } from '../../contract/input.ts';
import type { Connection, ConnectionTest, NewProvider, Provider, ProviderChanges } from '../../contract/settings.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { withChanges } from '../../platform/config/config-file.ts';
import { describeModel, type Model, type ModelSources } from '../../platform/models/catalog.ts';
import { isCloud, presetFor, presets } from '../../platform/models/presets.ts';
import { describeProvider, type ProviderSources } from '../../platform/models/provider.ts';
import type { Agents } from '../agents/agents.ts';
import { converse } from './connection-test.ts';
import { say } from './phrases.ts';
import type { Settings } from './settings.ts';

const namesIn = ({ providers }: ProviderSources) => [...new Set([...presets.keys(), ...Object.keys(providers)])];

export class Providers {
  constructor(
    private readonly engine: Engine,
    private readonly settings: Settings,
    private readonly agents: Agents,
  ) {}

  async list(): Promise<Unrendered<Provider>[]> {
    const { models, pauses, db, clock } = this.engine;
    const sources = models.sources();
    const paused = await pauses.list(db, clock.now());
    return namesIn(sources).map((name) => {
      const { type, baseUrl, apiKey, keyVariable, credentials, region, project, problem } = describeProvider(
        name,
        sources,
      );
      const preset = presetFor(name, sources.providers[name]);
      return {
        name,
        type,
        base_url: baseUrl || null,
        built_in: !!preset,
        configured: Object.hasOwn(sources.providers, name) || Object.hasOwn(sources.savedKeys, name),
        key: apiKey ? (keyVariable ? 'variable' : 'saved') : problem ? 'missing' : 'not_needed',
        key_variable: keyVariable ?? null,
        credentials: credentials?.source ?? null,
        region: region ?? null,
        project: project ?? null,
        models: (Object.hasOwn(sources.providers, name) && sources.providers[name]?.models) || {},
        example_model: preset?.example ?? null,
        problem: problem ?? null,
        pause: paused.find(({ provider }) => provider === name) ?? null,
      };
    });
  }

  /** A cloud that is given an address stays that cloud, where config.json would take it for another server. */
  #connectionOf(name: string, { api_key: _, ...connection }: ProviderChanges) {
    const { providers } = this.engine.models.sources();
    const preset = presetFor(name, providers[name]);
    return connection.base_url && preset && isCloud(preset.type)
      ? { ...connection, type: connection.type ?? preset.type }
      : connection;
  }

  /** How providers would be reached with these changes made. */
  #draft(name: string, changes: ProviderChanges): ModelSources {
    parseInput(z.object({ name: ProviderName }), { name });
    const [{ api_key }, connection] = [changes, this.#connectionOf(name, changes)];
    const current = this.engine.models.sources();
    const { providers } = parseInput(Config, { providers: withChanges(current.providers, { [name]: connection }) });
    const { baseUrl, type } = describeProvider(name, { ...current, providers });
    const example = type === 'azure' ? 'https://my-resource.openai.azure.com' : 'http://127.0.0.1:8000/v1';
    if (!baseUrl) throw invalidField(['base_url'], say.needsAddress({ example }));
    // A saved key would win over the variable or the file that the person has just named.
    const key = api_key
      ? { key: api_key, origin: new URL(baseUrl).origin }
      : connection.api_key_env || connection.credentials_file
        ? null
        : api_key;
    const savedKeys = withChanges(current.savedKeys, { [name]: key }) as ProviderSources['savedKeys'];
    return { ...current, providers, savedKeys };
  }

  add({ name, ...changes }: NewProvider): Promise<Unrendered<Provider>> {
    if (namesIn(this.engine.models.sources()).includes(name)) {
      const message = say.nameTaken({ name });
      throw new MusterError('already_exists', message, { fields: { name: message } });
    }
    return this.save(name, changes);
  }

  async save(name: string, changes: ProviderChanges): Promise<Unrendered<Provider>> {
    const { config, models } = this.engine;
    const key = this.#draft(name, changes).savedKeys[name];
    config.change({ providers: { [name]: this.#connectionOf(name, changes) } });
    if (key || models.keys.read()[name]) models.keys.change({ [name]: key ?? null });
    await this.settings.apply();
    return (await this.list()).find((provider) => provider.name === name) as Unrendered<Provider>;
  }

  async remove(name: string): Promise<void> {
    const { config, models } = this.engine;
    const provider = (await this.list()).find((provider) => provider.name === name);
    if (!provider) throw new MusterError('not_found', say.noProvider({ name }));
    config.change({ providers: { [name]: null } });
    if (models.keys.read()[name]) models.keys.change({ [name]: null });
    await this.settings.apply();
  }

  async test(
    name: string,
    { model, ...connection }: Connection & { model?: string },
  ): Promise<Unrendered<ConnectionTest>> {
    const sources = this.#draft(name, connection);
    const { problem, ...provider } = describeProvider(name, sources);
    if (problem) return { ok: false, problem: { kind: 'account', message: problem }, models: [] };
    const listing = await this.engine.models.listed.check(provider);
    // Some servers list their models for anyone, and some list none, so only a request is proof.
    const failure = model
      ? await converse(this.engine, this.#withEffort(describeModel(provider, model, sources)))
      : listing.failure;
    return {
      ok: !failure,
      problem: failure ? { kind: failure.kind, message: failure.message } : null,
      models: listing.ids,
    };
  }

  /** As the default agent would call it. */
  #withEffort(model: Model): Model {
    const wanted = ifUsable(() => this.agents.profileOf(this.agents.defaultId))?.effort;
    return { ...model, effort: model.efforts.find((effort) => effort === wanted) };
  }
}
