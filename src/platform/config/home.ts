import { mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { MusterError, messageOf } from '../../contract/errors.ts';

export type Env = Record<string, string | undefined>;

export function userHome(env: Env): string {
  return env.HOME || homedir();
}

export function expandHome(path: string, env: Env): string {
  return resolve(path.replace(/^~(?=$|\/)/, () => userHome(env)));
}

/** The folder in which Muster keeps everything, and the layout of it. */
export class Home {
  readonly root: string;

  constructor(env: Env) {
    const path = expandHome(env.MUSTER_HOME || '~/.muster', env);
    try {
      mkdirSync(path, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw new MusterError(
        'invalid_input',
        `Cannot use ${path} as the home: ${messageOf(error)}. Set MUSTER_HOME to a folder you can write to.`,
      );
    }
    this.root = realpathSync(path);
  }

  get configFile() {
    return join(this.root, 'config.json');
  }
  get keysFile() {
    return join(this.root, 'keys.json');
  }
  get tokenFile() {
    return join(this.root, 'token');
  }
  get databaseFile() {
    return join(this.root, 'muster.db');
  }
  get ownerLock() {
    return join(this.root, 'owner.lock');
  }
  get serverFile() {
    return join(this.root, 'server.json');
  }
  get agents() {
    return join(this.root, 'agents');
  }
  get mcpFile() {
    return join(this.root, '.mcp.json');
  }
  get skills() {
    return join(this.root, 'skills');
  }
  board(id: string) {
    return join(this.root, 'boards', id);
  }
  example(id: string) {
    return join(this.root, 'examples', id);
  }
  workspace(id: string) {
    return join(this.root, 'workspaces', id);
  }
}
