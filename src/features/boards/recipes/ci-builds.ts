// Finds the CI job that runs a recipe's tests, and what that job builds or generates first.
// It takes only what it recognises: a step that is missed shows in the trial, and a wrong one runs in every task.
import { basename } from 'node:path';
import type { ProjectFiles } from '../../../engine/workspaces/project-files.ts';
import { type CiCommand, type CiJob, ciJobs } from './ci-jobs.ts';
import type { Recipe, Step } from './recipe.ts';

const MOST_BUILDS = 10;
const EVERY_PROJECTS_RUNNERS = /^(make |(ba)?sh |\.\/(?!gradlew|mvnw)|scripts\/)/;
const INSTALLS = /^(\S+ (ci|i|install|sync)( |$)|yarn( --[\w-]+)*$)/;
const TESTS = /(^|[ :/])(tests?|pytest|unittest|tox|nox|vitest|jest|mocha|nextest)($|[ :.-])/;
const BUILDS = /[ :/](build|compile|generate|gen|codegen|bundle|tsc|maturin develop)($|[ :._-])/;
const PICKS_PACKAGES = / (--filter|-F|--workspace|-w|workspace|--prefix|--cwd|-C|--dir|--package|-p)[ =]/;
/** No variable, expression, pipe or redirection, and no quote that is left open. */
const PLAIN = /^(?:[\w@./:=,+*^ -]|"[\w@./:=,+*^!{} -]*"|'[\w@./:=,+*^!{} -]*'){1,300}$/;
const NOT_FOR_HERE =
  /(?<![a-z])(sudo|apt|docker\w*|podman|container|images?|publish|deploy|release|upload|push|install|add|docs?|site|storybook|lint|check|watch|noEmit)(?![a-z])/i;

const isRunnable = ({ command }: Step, { runners }: Recipe) =>
  EVERY_PROJECTS_RUNNERS.test(command) || runners.some((runner) => command.startsWith(`${runner} `));

const withoutRun = (command: string) => `${command.replace(' run ', ' ')} `;

/** `pnpm build:test` prepares the tests, and `make build test` runs them. */
const isBuild = ({ command }: Step) => BUILDS.test(command) && !/ test( |$)/.test(command);

/** How surely the command runs the recipe's tests. 0 is not at all. */
function likeness(step: Step, recipe: Recipe, check: Step): number {
  const isSame = withoutRun(step.command).startsWith(withoutRun(check.command));
  // With no runners to go by, any program may be the one.
  const isOfItsKind = recipe.runners.length === 0 || isRunnable(step, recipe);
  if (!isSame && !(isOfItsKind && TESTS.test(step.command) && !INSTALLS.test(step.command) && !isBuild(step))) return 0;
  if (step.folder === check.folder) return isSame ? 5 : 4;
  // A workspace's tests may be run a member at a time.
  if (step.folder !== recipe.root) return Number(isSame && check.folder === '.');
  if (PICKS_PACKAGES.test(step.command)) return step.command.split(/[ /="']/).includes(basename(check.folder)) ? 3 : 0;
  return isSame ? 2 : 1;
}

function buildsAmong(commands: CiCommand[], recipe: Recipe, check: Step): Step[] {
  const installs = commands.filter(({ command }) => INSTALLS.test(command));
  const isOurs = ({ folder }: Step) => folder === recipe.root || folder === check.folder;
  // A folder that CI installs separately has dependencies that the set-up lacks.
  const isSetUp = (step: Step) =>
    isOurs(step) || (!/^\.\.|^\/|[$\0]/.test(step.folder) && !installs.some(({ folder }) => folder === step.folder));
  return commands
    .slice(commands.findIndex((step) => installs.includes(step) && isOurs(step)) + 1)
    .filter((step) => step.isCertain && isBuild(step) && isRunnable(step, recipe) && isSetUp(step))
    .filter(({ command }) => PLAIN.test(command) && !NOT_FOR_HERE.test(command));
}

/** Nothing, if the likeliest job needs nothing built. */
export async function ciBuilds(
  files: ProjectFiles,
  recipe: Recipe,
): Promise<{ file: string; builds: Step[] } | undefined> {
  const { check } = recipe;
  if (!check) return undefined;
  const jobs = await ciJobs(files);
  let best: { score: number; job: CiJob; index: number } | undefined;
  for (const job of jobs)
    for (const [index, step] of job.commands.entries()) {
      const score = likeness(step, recipe, check);
      if (score > (best?.score ?? 0)) best = { score, job, index };
    }
  if (!best) return undefined;

  const { file, needs, commands } = best.job;
  const suppliers = jobs.filter((job) => job.file === file && job.hasArtifacts && needs.includes(job.name));
  const found = [...suppliers.map((job) => job.commands), commands.slice(0, best.index)].flatMap((commands) =>
    buildsAmong(commands, recipe, check),
  );
  const distinct = new Map(found.map((step) => [`${step.folder}\0${step.command}`, step]));
  const builds: Step[] = [];
  // A job may also work in folders that it has made or checked out itself.
  for (const step of [...distinct.values()].slice(0, MOST_BUILDS))
    if ((await files.list([step.folder])).length > 0) builds.push(step);
  return builds.length > 0 ? { file, builds } : undefined;
}
