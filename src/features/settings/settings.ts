import { unwatchFile, watchFile } from 'node:fs';
import { messageOf } from '../../contract/errors.ts';
import { type SettingsChanges, Settings as SettingsView } from '../../contract/settings.ts';
import type { Engine } from '../../engine/engine.ts';

const WATCH_INTERVAL_MS = 1000;

function problemWith(look: () => unknown): string | null {
  try {
    look();
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

/** config.json and the saved keys, and what follows when they change, through the API or by hand. */
export class Settings {
  #applied: string;

  constructor(private readonly engine: Engine) {
    this.#applied = this.#stamp;
  }

  get #files() {
    return [this.engine.config, this.engine.models.keys];
  }

  get #stamp(): string {
    return this.#files.map(({ stamp }) => stamp).join();
  }

  view(): SettingsView {
    return SettingsView.parse(this.engine.config.lastValid);
  }

  health() {
    const { config, models } = this.engine;
    return {
      default_model: config.lastValid.default_model ?? null,
      model_problem: problemWith(() => models.resolve(null)),
      config_problem: problemWith(() => models.sources()),
    };
  }

  async change(changes: SettingsChanges): Promise<void> {
    const { config, models } = this.engine;
    if (changes.default_model) models.describe(changes.default_model.split('/')[0] ?? '');
    config.change(changes);
    await this.apply();
  }

  /** Lets whatever waited for other settings try again. */
  async apply(): Promise<void> {
    if (this.#applied === this.#stamp) return;
    this.#applied = this.#stamp;
    const { db, events, pauses, runs } = this.engine;
    await db.transact(async (tx) => {
      await events.append(tx, {}, 'SETTINGS_CHANGED', {});
      await pauses.forgetAccountProblems(tx);
      await runs.wakeLackingSetup(tx);
    });
    runs.dispatcher?.lookForWork();
  }

  /** Returns the function that stops watching. */
  watch(onFault: (error: unknown) => void): () => void {
    const listener = () => this.apply().catch(onFault);
    for (const { path } of this.#files) watchFile(path, { interval: WATCH_INTERVAL_MS, persistent: false }, listener);
    return () => {
      for (const { path } of this.#files) unwatchFile(path, listener);
    };
  }
}
