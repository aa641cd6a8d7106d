// Which files decide what an install gives.

import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import picomatch from 'picomatch';
import { type Install, partsOfInstall } from '../../contract/plan.ts';
import { splitOutput } from '../../platform/git/git.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { isGitlink } from '../../platform/git/work-tree.ts';
import { Memo } from '../../platform/memo.ts';

const USUAL_NAMES = [
  ...[
    '*.lock',
    '*.lockb',
    '*.lockfile',
    '*-lock.{json,yaml,yml}',
    '*.lock.{json,toml,hcl}',
    '.tool-versions',
    'mise.toml',
  ],
  ...['package.{json,json5,yaml}', 'npm-shrinkwrap.json', 'pnpm-workspace.yaml', '.pnpmfile.*', 'bunfig.toml'],
  ...['deno.{json,jsonc}', '.npmrc', '.yarnrc', '.yarnrc.yml', '.nvmrc', '.node-version'],
  ...['pyproject.toml', 'setup.{py,cfg}', 'Pipfile', '*{requirements,constraints}*.{txt,in}', 'environment.{yml,yaml}'],
  ...[
    '{uv,poetry,pdm,pixi,pylock}.toml',
    '.python-version',
    'Cargo.toml',
    'rust-toolchain*',
    'go.{mod,sum,work,work.sum}',
  ],
  ...[
    'Gemfile',
    '*.gemspec',
    '.ruby-version',
    'composer.json',
    'mix.exs',
    'pubspec.yaml',
    'Podfile',
    'Package.{swift,resolved}',
  ],
  ...['pom.xml', '*.gradle', '*.gradle.kts', 'libs.versions.toml', '*.{cs,fs}proj', 'Directory.Packages.props'],
];
const USUAL_PATHS = ['**/patches/**', '**/requirements/*.{txt,in}', '**/.yarn/{releases,plugins}/**'];

const states = new Memo();

function matcherOf(input: string): (path: string) => boolean {
  const named = join(input, '.');
  const matches = picomatch([named, join(named, '**')], { dot: true, nocase: true });
  return (path) => path === named || matches(path);
}

const entriesOf = async (repository: Repository, tree: string) =>
  splitOutput((await repository.git(['ls-tree', '-r', '-z', tree])).stdout, '\0');
const pathOf = (entry: string) => entry.slice(entry.indexOf('\t') + 1);
const unmatchedAmong = (entries: string[], inputs: string[]) =>
  inputs.filter((input) => !entries.map(pathOf).some(matcherOf(input)));

export async function unmatchedInputs(repository: Repository, commit: string, install: Install): Promise<string[]> {
  const { inputs } = partsOfInstall(install);
  return inputs ? unmatchedAmong(await entriesOf(repository, commit), inputs) : [];
}

function inputsAmong(entries: string[], install: Install): string[] {
  const { run, inputs = [] } = partsOfInstall(install);
  const matchers = inputs.map(matcherOf);
  // An input that matches nothing may be mistyped, and the install must not go stale for that.
  const takesUsual = inputs.length === 0 || unmatchedAmong(entries, inputs).length > 0;
  // A script that the command runs is one too.
  const named = new Set(run.split(/[\s;&|()<>='"]+/).map((word) => join(word, '.')));
  const hasUsualName = picomatch(USUAL_NAMES, { dot: true, nocase: true });
  const hasUsualPath = picomatch(USUAL_PATHS, { dot: true });
  const isUsual = (path: string) => named.has(path) || hasUsualName(basename(path)) || hasUsualPath(path);
  return entries.filter(
    (entry) =>
      matchers.some((matches) => matches(pathOf(entry))) ||
      (takesUsual && (isGitlink(entry) || isUsual(pathOf(entry)))),
  );
}

/** The same for two commits exactly if they have the same inputs. */
export async function stateOfInputs(repository: Repository, commit: string, install: Install): Promise<string> {
  const tree = await repository.treeOf(commit);
  return states.of([tree, JSON.stringify(install)], async () => {
    const inputs = inputsAmong(await entriesOf(repository, tree), install);
    return createHash('sha256').update(inputs.join('\0')).digest('hex');
  });
}
