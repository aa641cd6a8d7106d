import { Config } from '../contract/config.ts';
import type { Clock } from './clock.ts';
import { ConfigFile } from './config/config-file.ts';
import type { Env, Home } from './config/home.ts';
import type { Database } from './db/database.ts';
import { openDatabase } from './db/open.ts';
import { Drafts } from './events/drafts.ts';
import { EventLog } from './events/event-log.ts';
import { Models } from './models/models.ts';
import { canOverlayIn } from './shell/overlay.ts';
import { probeSandbox, type SandboxSupport } from './shell/sandbox.ts';

/** What every part of one process shares. */
export interface Platform {
  home: Home;
  env: Env;
  config: ConfigFile<Config>;
  models: Models;
  clock: Clock;
  db: Database;
  events: EventLog;
  drafts: Drafts;
  sandboxSupport(): Promise<SandboxSupport>;
  /** Whether folders in the home can be shared by overlays, under the present settings. */
  canOverlay(): Promise<boolean>;
  /** For an error that no caller waits for: a defect, or a database that cannot be written. */
  onFault(error: unknown): void;
}

export async function openPlatform(
  { home, env, onFault }: Pick<Platform, 'home' | 'env' | 'onFault'>,
  { clock, isWorker }: { clock?: Clock; isWorker: boolean },
): Promise<Platform> {
  const config = new ConfigFile(home.configFile, Config, undefined, isWorker ? home.sharedConfigFile : undefined);
  const db = await openDatabase(home, env, clock);
  let sandbox: SandboxSupport | undefined;
  let overlays: Promise<boolean> | undefined;
  const platform: Platform = {
    home,
    env,
    config,
    db,
    onFault,
    clock: db.clock,
    models: new Models(home, config, env, clock),
    events: new EventLog(db),
    drafts: new Drafts(),
    // A missing sandbox is looked for again each time, so that installing one needs no restart.
    async sandboxSupport() {
      if (!sandbox || sandbox.kind === 'none') sandbox = await probeSandbox(env);
      return sandbox;
    },
    async canOverlay() {
      if (config.lastValid.sandbox === 'off' || (await platform.sandboxSupport()).kind !== 'bubblewrap') return false;
      overlays ??= canOverlayIn(home.data, env).catch(() => false);
      return overlays;
    },
  };
  return platform;
}
