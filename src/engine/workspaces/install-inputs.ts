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

const hasUsualName = picomatch(USUAL_NAMES, { dot: true, nocase: true });
const hasUsualPath = picomatch(USUAL_PATHS, { dot: true });
const states = new Memo();

function matcherFor(install: Install): (path: string, entry: string) => boolean {
  const { run, inputs } = partsOfInstall(install);
  if (inputs) {
    const paths = inputs.map((input) => join(input, '.'));
    const matches = picomatch([...paths, ...paths.map((path) => join(path, '**'))], { dot: true, nocase: true });
    return (path) => paths.includes(path) || matches(path);
  }
  // A script that the command runs is one too.
  const named = new Set(run.split(/[\s;&|()<>='"]+/).map((word) => join(word, '.')));
  return (path, entry) => named.has(path) || isGitlink(entry) || hasUsualName(basename(path)) || hasUsualPath(path);
}

/** The same for two commits exactly if they have the same inputs. */
export async function stateOfInputs(repository: Repository, commit: string, install: Install): Promise<string> {
  const tree = await repository.treeOf(commit);
  return states.of([tree, JSON.stringify(install)], async () => {
    const [isInput, hash] = [matcherFor(install), createHash('sha256')];
    for (const entry of splitOutput((await repository.git(['ls-tree', '-r', '-z', tree])).stdout, '\0'))
      if (isInput(entry.slice(entry.indexOf('\t') + 1), entry)) hash.update(`${entry}\0`);
    return hash.digest('hex');
  });
}
