// A Python project, under uv, Poetry, PDM or pip.
import { parse as parseToml } from 'smol-toml';
import { at, type Folder, type Recipe, textsOf } from './recipe.ts';

const TEST_NAMES = ['test', 'tests', 'testing', 'dev'];
/** The standard allows no other, so a name needs no quotes. */
const SET_NAME = /^\w[\w.-]*$/;
const TEST_REQUIREMENTS = /^(requirements[-_](dev|tests?)|(dev|tests?)[-_]requirements)\.txt$/;

const hasPytest = (requirements: unknown) => textsOf(requirements).some((line) => /^pytest/i.test(line));

/** The dependency group or the extra that brings pytest. It also brings whatever else the tests import. */
function testSet(project: unknown): { kind: 'group' | 'extra'; name: string } | undefined {
  const tables = { group: at(project, 'dependency-groups'), extra: at(project, 'project', 'optional-dependencies') };
  const sets = (['group', 'extra'] as const).flatMap((kind) =>
    Object.keys(Object(tables[kind])).flatMap((name) =>
      SET_NAME.test(name) && hasPytest(at(tables[kind], name)) ? { kind, name } : [],
    ),
  );
  return TEST_NAMES.flatMap((usual) => sets.filter(({ name }) => name === usual))[0] ?? sets[0];
}

async function usesUnittest(folder: Folder): Promise<boolean> {
  const files = ['pyproject.toml', 'tox.ini', 'setup.cfg', 'requirements.txt'];
  const text = (await Promise.all(files.map((name) => folder.text(name)))).join('\n');
  return /\bunittest\b/.test(text) && !/pytest/.test(text) && !folder.has('pytest.ini', 'conftest.py');
}

export async function uvRoot(folder: Folder): Promise<Folder | undefined> {
  if (folder.has('uv.lock')) return folder;
  for (const above of folder.has('pyproject.toml') ? folder.above : [])
    if (above.has('uv.lock') && at(await above.data('pyproject.toml', parseToml), 'tool', 'uv', 'workspace'))
      return above;
  return undefined;
}

function uvCommands(project: unknown, isUnittest: boolean): string[] {
  if (isUnittest) return ['uv sync', 'uv run python -m unittest'];
  const set = testSet(project);
  const defaults = textsOf(at(project, 'tool', 'uv', 'default-groups') ?? 'dev');
  const isInstalled = set
    ? set.kind === 'group' && (defaults.includes(set.name) || defaults.includes('all'))
    : hasPytest([at(project, 'project', 'dependencies'), at(project, 'tool', 'uv', 'dev-dependencies')]);
  if (isInstalled) return ['uv sync', 'uv run pytest'];
  if (!set) return ['uv sync', 'uv run --with pytest pytest'];
  const flag = `--${set.kind} ${set.name}`;
  return [`uv sync ${flag}`, `uv run ${flag} pytest`];
}

function pipCommands(folder: Folder, project: unknown, isUnittest: boolean): string[] {
  const set = testSet(project);
  // A pyproject.toml may hold only the settings of tools.
  const isPackage = folder.has('setup.py') || at(project, 'project') || at(project, 'build-system');
  const requirements = folder.names.filter((name) => name === 'requirements.txt' || TEST_REQUIREMENTS.test(name));
  const wanted = [
    ...requirements.map((name) => `-r ${name}`),
    isPackage && `-e ${set?.kind === 'extra' ? `'.[${set.name}]'` : '.'}`,
    set?.kind === 'group' && `--group ${set.name}`,
    !isUnittest && 'pytest',
  ].filter(Boolean);
  return [
    'python3 -m venv .venv',
    ...(set?.kind === 'group' ? [".venv/bin/pip install 'pip>=25.1'"] : []),
    ...(wanted.length > 0 ? [`.venv/bin/pip install ${wanted.join(' ')}`] : []),
    `.venv/bin/python -m ${isUnittest ? 'unittest' : 'pytest'}`,
  ];
}

export async function pythonRecipe(folder: Folder): Promise<Recipe | undefined> {
  if (!folder.has('pyproject.toml', 'setup.py', 'requirements.txt', 'uv.lock', 'poetry.lock')) return undefined;
  const [project, isUnittest] = [await folder.data('pyproject.toml', parseToml), await usesUnittest(folder)];
  const recipe = (root: Folder, runners: string[], commands: string[]): Recipe => {
    const steps = commands.map((command) => folder.step(command));
    return { root: root.path, setup: steps.slice(0, -1), check: steps.at(-1), runners };
  };
  // In a member of a workspace, uv finds the lockfile itself and installs that member.
  const root = await uvRoot(folder);
  if (root) return recipe(root, ['uv run'], uvCommands(project, isUnittest));
  const tool = ['poetry', 'pdm'].find((name) => folder.has(`${name}.lock`));
  const tests = isUnittest ? 'python -m unittest' : 'pytest';
  if (tool) return recipe(folder, [`${tool} run`], [`${tool} install`, `${tool} run ${tests}`]);
  return recipe(folder, [], pipCommands(folder, project, isUnittest));
}
