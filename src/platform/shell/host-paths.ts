// Which parts of the host a sandbox may read: the system and the toolchains, never the credentials beside them.
import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { type Env, userHome } from '../config/home.ts';
import { isWithin } from '../paths.ts';

export const SYSTEM_PATHS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/opt', '/sys'],
  ...['/nix/store', '/run/current-system', '/snap', '/home/linuxbrew'],
  // Often a link into /run, which as a whole stays out because of the sockets in it.
  '/etc/resolv.conf',
];

const HOME_TOOLCHAINS = [
  ...['.nvm', '.volta', '.fnm', '.nodenv', '.bun/install/global', '.local/share/fnm', '.local/share/pnpm'],
  ...['.pyenv', '.local/pipx', '.local/share/pipx', '.local/share/uv/python', '.local/share/uv/tools'],
  ...['.local/share/pypoetry', 'miniconda3', 'anaconda3', 'miniforge3'],
  ...['.rustup', '.rbenv', '.rvm', '.sdkman/candidates', '.ghcup', '.opam'],
  ...['.asdf', '.tool-versions', '.local/share/mise'],
];

/** Variables that name a toolchain's folder or a certificate. They are passed on, and what they name is readable. */
export const PATH_VARIABLES = [
  ...['RUSTUP_HOME', 'PYENV_ROOT', 'NVM_DIR', 'VOLTA_HOME', 'RBENV_ROOT', 'ASDF_DIR', 'ASDF_DATA_DIR'],
  ...['MISE_DATA_DIR', 'JAVA_HOME', 'GOROOT', 'DOTNET_ROOT', 'VIRTUAL_ENV', 'CONDA_PREFIX'],
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'],
  ...['GIT_SSL_CAINFO', 'PIP_CERT', 'CARGO_HTTP_CAINFO'],
];

/** What a program in PREFIX/bin loads from beside it. PREFIX itself may hold tokens, as ~/.cargo does. */
const PREFIX_PARTS = ['lib', 'lib64', 'libexec', 'include', 'share', 'conf', 'jmods', 'ssl', 'go', 'pyvenv.cfg'];

const HOME_CREDENTIALS = [
  ...['.ssh', '.gnupg', '.aws', '.azure', '.kube', '.docker', '.config', '.netrc', '.git-credentials'],
  ...['.npmrc', '.pypirc', '.cargo/credentials', '.cargo/credentials.toml', '.local/share/keyrings'],
];

export function toolchainPaths(env: Env): string[] {
  const home = userHome(env);
  const programFolders = [...(env.PATH ?? '').split(delimiter), dirname(process.execPath)]
    .filter((folder) => isAbsolute(folder))
    .map((folder) => resolve(folder));
  const besidePrograms = programFolders
    .filter((folder) => basename(folder) === 'bin')
    .map((folder) => dirname(folder))
    .flatMap((prefix) => {
      if (prefix === home || prefix === join(home, '.local')) return [join(prefix, 'lib')];
      if (existsSync(join(prefix, 'go.env'))) return [prefix];
      return PREFIX_PARTS.map((part) => join(prefix, part));
    });
  const candidates = [
    ...HOME_TOOLCHAINS.map((path) => join(home, path)),
    ...PATH_VARIABLES.flatMap((name) => env[name] || []),
    ...programFolders,
    ...besidePrograms,
  ];
  const tooWide = (path: string) => isWithin(home, path) || ['/tmp', '/run', '/var'].includes(path);
  return [...new Set(candidates)].filter(
    (path) => isAbsolute(path) && existsSync(path) && !tooWide(realpathSync.native(path)),
  );
}

let rootOnlyFiles: string[] | undefined;

/** Root owns /etc/shadow and its like, and so could read them even with no capabilities. */
function closedToOthers(folder: string): string[] {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const entry = lstatSync(path, { throwIfNoEntry: false });
    if (!entry) return [];
    if (!(entry.mode & 0o004)) return [path];
    return entry.isDirectory() ? closedToOthers(path) : [];
  });
}

/** Paths to hide even when a folder around them is in sight. */
export function credentialPaths(env: Env): string[] {
  rootOnlyFiles ??= process.getuid?.() === 0 ? closedToOthers('/etc') : [];
  return [...rootOnlyFiles, ...HOME_CREDENTIALS.map((path) => join(userHome(env), path))].filter((path) =>
    existsSync(path),
  );
}
