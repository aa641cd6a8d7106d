// A program gets a private folder in place of each of its own, such as ~/.claude. The user's settings are linked into
// it to be read, and the login is copied. So nothing that it writes is later run outside the sandbox.

import { copyFileSync, existsSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Acp } from '../../../contract/outside.ts';
import { type Env, expandHome, userHome } from '../../../platform/config/home.ts';
import { clearPlace } from '../../../platform/paths.ts';
import type { Mount } from '../../../platform/shell/bounds.ts';
import { mountsFor } from '../../workspaces/mounts.ts';
import type { Workspace } from '../../workspaces/workspace.ts';
import { LoginCopy, loginAt } from './login-copy.ts';
import { type Folder, habitsOf } from './programs/habits.ts';

const usualPath = ({ place }: Folder, env: Env) => join(userHome(env), place);

/** Where the user keeps it. */
function pathOf(folder: Folder, env: Env): string {
  const moved = folder.variable && env[folder.variable];
  return moved ? resolve(expandHome(moved, env)) : usualPath(folder, env);
}

const isListed = ({ settings }: Folder, name: string) =>
  settings.some((each) => (each.startsWith('*') ? name.endsWith(each.slice(1)) : name === each));

export class OwnFolders {
  readonly variables: Env = {};
  readonly mounts: Mount[] = [];
  /** Places in its home, and the private folder that each leads to. */
  readonly links: [string, string][] = [];
  /** No program has more than one. */
  login?: LoginCopy;
  readonly #folders: Folder[];
  readonly #named: string[] | undefined;
  readonly #closers: (() => void)[] = [];

  constructor(
    acp: Acp,
    private readonly env: Env,
  ) {
    this.#folders = habitsOf(acp).folders;
    this.#named = acp.login?.map((path) => resolve(expandHome(path, env)));
  }

  #isGiven(folder: Folder): boolean {
    return [pathOf(folder, this.env), usualPath(folder, this.env)].some((path) => this.#named?.includes(path) ?? true);
  }

  #stateOf(folder: Folder): string | undefined {
    const path = pathOf(folder, this.env);
    return folder.state && join(folder.variable && this.env[folder.variable] ? path : dirname(path), folder.state);
  }

  /** The user's login file, if the program is to have it. */
  #loginOf(folder: Folder): string | undefined {
    if (!folder.login || !this.#isGiven(folder)) return undefined;
    const path = join(pathOf(folder, this.env), folder.login);
    const login = loginAt(path)?.value ?? {};
    return (folder.loginKey ? login[folder.loginKey] : Object.values(login).some(Boolean)) ? path : undefined;
  }

  get isLoggedIn(): boolean {
    return this.#folders.some((folder) => this.#loginOf(folder));
  }

  /** What "login" names besides them. */
  get others(): string[] {
    const { env } = this;
    const own = this.#folders.flatMap((folder) => [pathOf(folder, env), usualPath(folder, env), this.#stateOf(folder)]);
    return (this.#named ?? []).filter((path) => !own.includes(path));
  }

  /** With no sandbox there is nothing to be kept from it, and only its real folder leads to the Keychain. */
  useUsers(): void {
    for (const { variable } of this.#folders) if (variable) this.variables[variable] = this.env[variable];
  }

  /** The program's earlier processes must have ended. Its conversations are kept from one process to the next. */
  makePrivate(workspace: Workspace): void {
    mkdirSync(workspace.root, { recursive: true });
    for (const folder of this.#folders) {
      const place = join('program', folder.place);
      // This makes the folders on the way, and replaces a link that stands for one.
      clearPlace(workspace.root, join(place, 'nothing'));
      const own = realpathSync(workspace.at(place));
      this.mounts.push({ path: own, access: 'write' });
      this.links.push([folder.place, own]);
      if (folder.variable) this.variables[folder.variable] = own;
      const remove = (name?: string) => void (name && clearPlace(workspace.root, join(place, name)));
      for (const name of readdirSync(own)) if (isListed(folder, name) || name === folder.state) remove(name);
      if (this.#isGiven(folder)) this.#addSettings(folder, own);
      this.#closers.push(() => remove(folder.state));

      const login = this.#loginOf(folder);
      const copy = login && new LoginCopy(login, join(own, basename(login)));
      if (copy) this.login = copy;
      else remove(folder.login);
      this.#closers.push(() => (copy ? copy.close() : remove(folder.login)));
    }
  }

  #addSettings(folder: Folder, own: string): void {
    const users = pathOf(folder, this.env);
    const settings = (existsSync(users) ? readdirSync(users) : []).filter((name) => isListed(folder, name));
    for (const name of settings) symlinkSync(join(users, name), join(own, name));
    const paths = settings.map((name) => join(users, name));
    this.mounts.push(...mountsFor(paths, 'read'));
    const state = this.#stateOf(folder);
    if (state && existsSync(state)) copyFileSync(state, join(own, basename(state)));
  }

  /** For when the program has ended. No login or key stays behind. */
  close(): void {
    for (const close of this.#closers.splice(0)) close();
  }
}
