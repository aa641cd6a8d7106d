// An install by npm, pnpm, yarn or bun. It also runs the project's own scripts, which may build from the source.
import { basename, dirname } from 'node:path';
import { isBerry, isMember, manifestOf, membersOf, rootOf } from '../recipes/node.ts';
import { at, Folder, textsOf } from '../recipes/recipe.ts';
import type { Installer } from './installer.ts';

const MOST_MEMBERS = 300;
const INSTALLS = /^(npm (ci|i|install)|(pnpm|bun) (i|install)|bun ci|yarn( install)?)$/;
const FLAGS =
  /^--((no-)?(frozen-lockfile|immutable|audit|fund|progress|optional)|immutable-cache|pure-lockfile|(prefer-)?offline|ignore-(scripts|engines)|legacy-peer-deps|non-interactive|silent|quiet|force|(include|omit|loglevel|reporter)=[\w-]+)$/;
/** What neither reads the source nor writes anything that a check would use. */
const HARMLESS =
  /^((npx|bunx|pnpm( exec| dlx)?|yarn) (-y |--yes )?)?(husky( install)?( [\w./-]+)?|node \.husky\/[\w.-]+|simple-git-hooks|lefthook install|is-ci|only-allow \w+|playwright install[\w -]*|git config [\w ./-]+|true|exit 0|echo [^<>|$`]*|)$/;
const SCRIPTS = [
  'preinstall',
  'install',
  'postinstall',
  'prepublish',
  'preprepare',
  'prepare',
  'postprepare',
  'pnpm:devPreinstall',
];

const scriptOf = (manifest: unknown, name: string) => textsOf(at(manifest, 'scripts', name)).join();
const builds = (manifest: unknown, name: string) =>
  !scriptOf(manifest, name)
    .split(/&&|\|\||[;\n]/)
    .every((command) => HARMLESS.test(command.trim()));

const dependenciesOf = (manifest: unknown) =>
  ['dependencies', 'devDependencies', 'optionalDependencies'].flatMap((kind) =>
    Object.entries(Object(at(manifest, kind))),
  );

/** Files of the project end up among the dependencies. */
function takesSource(manifest: unknown): boolean {
  return (
    dependenciesOf(manifest).some(([, range]) => /^(file:|\.{1,2}\/)/.test(String(range))) ||
    Object.values(Object(at(manifest, 'dependenciesMeta'))).some((meta) => at(meta, 'injected')) ||
    !!at(manifest, 'patchedDependencies') ||
    dependenciesOf(manifest).some(([name]) => name === 'patch-package') ||
    SCRIPTS.some((name) => scriptOf(manifest, name).includes('patch-package'))
  );
}

/** Prisma's client generates itself from the project's schema as it is installed. */
const generatesUnasked = (manifest: unknown) => dependenciesOf(manifest).some(([name]) => name === '@prisma/client');

export const nodeInstall: Installer = async (words, { files, paths, folder }) => {
  const [manager = '', flags] = [words[0], words.filter((word) => word.startsWith('-'))];
  const command = words.filter((word) => !flags.includes(word)).join(' ');
  if (!INSTALLS.test(command) || !flags.every((flag) => FLAGS.test(flag))) return undefined;

  const root = await rootOf(await Folder.at(files, folder));
  const globs = await membersOf(root);
  const folders = paths
    .filter((path) => basename(path) === 'package.json')
    .map(dirname)
    .filter((path) => path !== root.path && isMember(root, globs, path));
  const own = await manifestOf(root);
  if (!own || folders.length > MOST_MEMBERS) return undefined;
  const members: unknown[] = [];
  for (const path of folders) members.push(await manifestOf(await Folder.at(files, path)));
  const all = [own, ...members];
  const settingFiles = ['.npmrc', '.yarnrc', 'pnpm-workspace.yaml'];
  const settings = (await Promise.all(settingFiles.map((name) => root.text(name)))).join('\n');
  const isOn = (name: string) => new RegExp(`^(--(install\\.)?)?(${name})\\s*[=: ]\\s*true`, 'im').test(settings);
  if (all.some(takesSource) || isOn('inject-?workspace-?packages')) return undefined;
  if (flags.includes('--ignore-scripts') || isOn('ignore-?scripts')) return {};

  const compiles = paths.some(
    (path) => basename(path) === 'binding.gyp' && [root.path, ...folders].includes(dirname(path)),
  );
  const version = textsOf(at(own, 'packageManager'))[0]?.split('@')[1];
  // Yarn 2 and later runs no `prepare` when it installs.
  const skipped = manager === 'yarn' && (await isBerry(root, version)) ? 'prepare' : '';
  // Building again would not do: the output of a source file that has since been deleted would stay.
  const hasBuild = all.some((manifest) => SCRIPTS.some((name) => name !== skipped && builds(manifest, name)));
  return compiles || hasBuild || all.some(generatesUnasked) ? undefined : {};
};
