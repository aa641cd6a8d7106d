// An install by uv, Poetry, PDM or pip. The project's own packages must be linked to, and neither copied nor compiled.
import { basename, dirname, join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { uvRoot } from '../recipes/python.ts';
import { at, Folder, textsOf } from '../recipes/recipe.ts';
import { type Installer, type Place, within } from './installer.ts';

const PLAIN_BACKENDS = /^(setuptools\.build_meta|hatchling\.build|flit_core\.|poetry\.(core\.)?masonry|pdm\.|uv_build)/;
const BUILDS = /ext[-_]modules|Extension\b|cmdclass|cython|cffi_modules|setuptools[-_]rust|pybind11|mypyc/i;
const REQUIREMENTS = /(^|\/)([\w.-]*(requirements|constraints)[\w.-]*|requirements\/[\w.-]+)\.txt$/;
const DEEPEST_REQUIREMENTS = 4;

async function isPlainPackage({ files }: Place, path: string | undefined): Promise<boolean> {
  if (path === undefined) return false;
  const folder = await Folder.at(files, path);
  // A submodule's files are not in the commit.
  if (!folder.has('pyproject.toml', 'setup.py')) return false;
  const project = await folder.data('pyproject.toml', parseToml);
  const [backend = 'setuptools.build_meta'] = textsOf(at(project, 'build-system', 'build-backend'));
  const tool = at(project, 'tool');
  const hatch = at(tool, 'hatch', 'build');
  const settings = [at(project, 'build-system'), at(tool, 'setuptools')].map((table) => JSON.stringify(table));
  const texts = [await folder.text('setup.py'), await folder.text('setup.cfg'), ...settings];
  const hasHook =
    folder.has('pdm_build.py') ||
    at(tool, 'poetry', 'build') ||
    at(tool, 'pdm', 'build', 'run-setuptools') ||
    [hatch, at(hatch, 'targets', 'wheel')].some((table) => at(table, 'hooks') || at(table, 'force-include'));
  return PLAIN_BACKENDS.test(backend) && !hasHook && !BUILDS.test(texts.join('\n'));
}

/** `folder` is where the files that these arguments name are looked for. */
async function arePlainArguments(words: string[], place: Place, folder = place.folder, depth = 0): Promise<boolean> {
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as string;
    if (/^(-[rc]|--requirement|--constraint)$/.test(word)) {
      const path = within(folder, words[++index] ?? '');
      // A file with another name is not among the default inputs.
      if (!path || !REQUIREMENTS.test(path) || !place.paths.includes(path) || depth > DEEPEST_REQUIREMENTS)
        return false;
      const text = await (await Folder.at(place.files, dirname(path))).text(basename(path));
      const listed = text.replaceAll(/(^|\s)#.*|;.*/gm, '').split(/[\s\\]+/);
      if (!(await arePlainArguments(listed.filter(Boolean), place, dirname(path), depth + 1))) return false;
    } else if (/^(-e|--editable)$/.test(word)) {
      const path = (words[++index] ?? '').replace(/\[.*\]$/, '');
      if (path.includes(':') || !(await isPlainPackage(place, within(place.folder, path)))) return false;
    } else if (word.startsWith('-')) {
      if (
        !/^(-[qUi]|--(quiet|upgrade|group|pre|no-[a-z-]+|disable-[a-z-]+|[a-z-]*index-url|hash|require-hashes)(=.*)?)$/.test(
          word,
        )
      )
        return false;
    } else if (!/^(git\+)?https:/.test(word) && /^\.|\/|^file:|\.(whl|zip|gz)$/.test(word)) return false;
  }
  return true;
}

export const venvCreation: Installer = async (words, { folder }) => {
  const made = /^(?:python[\d.]* -m venv|virtualenv|uv venv)(?: (\S+))?$/.exec(words.join(' '));
  const venv = made && within(folder, made[1] ?? '.venv');
  return venv ? { venv, isPreparation: true } : undefined;
};

export const pipInstall: Installer = async (words, place) => {
  const start = words.indexOf('install') + 1;
  const [program = '', ...between] = words.slice(0, start);
  const tool = [basename(program), ...between].join(' ');
  if (!place.venv || !/^(pip3?|python[\d.]* -m pip|uv pip) install$/.test(tool)) return undefined;
  const isInVenv = program.includes('/')
    ? within(place.folder, dirname(program)) === join(place.venv, 'bin')
    : place.isVenvActive || (program === 'uv' && place.venv === join(place.folder, '.venv'));
  const wanted = words.slice(start);
  if (!isInVenv || !(await arePlainArguments(wanted, place))) return undefined;
  return { isPreparation: wanted.every((word) => /^(-.*|(pip|setuptools|wheel)([<>=].*)?)$/.test(word)) };
};

const PICKS_DEPENDENCIES =
  /^( (--(locked|frozen|dev|sync|all-(extras|groups|packages)|no-(dev|root|interaction|ansi|self))|-[nqd]|(--(group|extras?|with|without|only)|-[EG])[ =][\w.,-]+))*$/;

const isCommand = (words: string[], command: RegExp) =>
  command.test(words.slice(0, 2).join(' ')) && PICKS_DEPENDENCIES.test(['', ...words.slice(2)].join(' '));

export const uvSync: Installer = async (words, place) => {
  const root = isCommand(words, /^uv sync$/) && (await uvRoot(await Folder.at(place.files, place.folder)));
  if (!root) return undefined;
  const lock = await root.whole('uv.lock');
  if (lock === undefined || /^source = \{ (directory|path) =/m.test(lock)) return undefined;
  const linked = [...lock.matchAll(/^source = \{ editable = "(.*)"/gm)].map(([, path = '']) => within(root.path, path));
  for (const path of new Set([place.folder, ...linked])) if (!(await isPlainPackage(place, path))) return undefined;
  return {};
};

export const poetryOrPdmInstall: Installer = async (words, place) => {
  if (!isCommand(words, /^(poetry|pdm) (install|sync)$/)) return undefined;
  const folder = await Folder.at(place.files, place.folder);
  const lock = await folder.whole(`${words[0]}.lock`);
  if (lock === undefined || /^(type = "(directory|file)"|path = )/m.test(lock)) return undefined;
  if (!(await isPlainPackage(place, place.folder))) return undefined;
  if (words[0] === 'pdm') return {};
  const settings = at(await folder.data('poetry.toml', parseToml), 'virtualenvs');
  if (at(settings, 'create') === false || at(settings, 'in-project') === false) return undefined;
  // Otherwise the environment is named after the folder's path. `poetry run` finds a .venv without being told.
  return { prefix: at(settings, 'in-project') ? undefined : 'POETRY_VIRTUALENVS_IN_PROJECT=true' };
};
