// Reads a project's CI files as jobs, each a row of commands: those of GitHub Actions, Gitea, Forgejo and GitLab.
import { basename, dirname, join } from 'node:path';
import { parse } from 'yaml';
import { type ProjectFiles, textIn } from '../../../engine/workspaces/project-files.ts';
import { at, type Step, textsOf } from './recipe.ts';

const WORKFLOW_FOLDERS = ['.github/workflows', '.gitea/workflows', '.forgejo/workflows'];
const GITLAB_FILE = '.gitlab-ci.yml';
const MOST_FILES = 50;
const MOST_JOBS = 100;
const MAX_FILE_BYTES = 200_000;
const DEEPEST_EXTENDS = 5;
/** A workflow with a usual name is read first, and wins where jobs are otherwise alike. */
const USUAL_NAME = /^(ci|tests?|main|build)\.ya?ml$/i;

export interface CiCommand extends Step {
  /** The command is run every time, and needs no secret. */
  isCertain: boolean;
}

export interface CiJob {
  file: string;
  name: string;
  commands: CiCommand[];
  /** The jobs that it waits for, by name. */
  needs: string[];
  /** The job hands files to later jobs. */
  hasArtifacts: boolean;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function yamlIn(files: ProjectFiles, path: string): Promise<unknown> {
  return textIn(files, path, MAX_FILE_BYTES)
    .then(({ text }) => parse(text, { merge: true, uniqueKeys: false, logLevel: 'error' }))
    .catch(() => undefined);
}

/** Splits a script into commands. It follows `cd`, and notes which commands may not be reached. */
function commandsOf(script: string, start: string, isCertain: boolean): CiCommand[] {
  const commands: CiCommand[] = [];
  let [folder, depth] = [join(start, '.'), 0];
  for (const line of script.replaceAll('\\\n', ' ').split('\n')) {
    const code = line.replace(/(^|\s)#.*/, '');
    const count = (pattern: RegExp) => code.match(pattern)?.length ?? 0;
    // The end of a here-document is not looked for.
    depth += count(/(^|;)\s*(if|for|while|until|case)\s|\{\s*$|<</g);
    for (const command of code.split('&&').map((part) => part.trim().replaceAll(/\s+/g, ' '))) {
      const [, entered] = /^\(?(?:cd|pushd) ["']?(.+?)["']?$/.exec(command) ?? [];
      if (entered) folder = join(folder, /^[-/~]/.test(entered) ? '$unknown' : entered, '.');
      else if (command) commands.push({ folder, command, isCertain: isCertain && depth === 0 });
    }
    depth = Math.max(0, depth - count(/(^|;)\s*(fi|done|esac)\b|^\s*\}\s*$/g));
  }
  return commands;
}

function stepCommands(step: unknown, usualFolder = '.'): CiCommand[] {
  const [folder = usualFolder] = textsOf(at(step, 'working-directory'));
  const condition = at(step, 'if');
  // A new workspace has no cache, so what CI does on a miss is needed.
  const isAlways = condition === undefined || textsOf(condition).some((text) => /cache-hit\s*!=/.test(text));
  const hasSecrets = textsOf(Object.values(Object(at(step, 'env')))).some((value) => value.includes('secrets.'));
  return commandsOf(textsOf(at(step, 'run')).join('\n'), folder, isAlways && !hasSecrets);
}

/** The steps of an action that is in the repository, where many projects keep their install and build. */
async function actionCommands(files: ProjectFiles, step: unknown): Promise<CiCommand[]> {
  const folder = /^[.$]\/(.+)/.exec(textsOf(at(step, 'uses')).join())?.[1];
  if (!folder || at(step, 'if') !== undefined) return [];
  const action =
    (await yamlIn(files, join(folder, 'action.yml'))) ?? (await yamlIn(files, join(folder, 'action.yaml')));
  return listOf(at(action, 'runs', 'steps')).flatMap((step) => stepCommands(step));
}

async function workflowJobs(files: ProjectFiles, file: string): Promise<CiJob[]> {
  const workflow = await yamlIn(files, file);
  const jobs: CiJob[] = [];
  for (const [name, job] of Object.entries(Object(at(workflow, 'jobs'))).slice(0, MOST_JOBS)) {
    const [folder] = textsOf([job, workflow].map((each) => at(each, 'defaults', 'run', 'working-directory')));
    const steps = listOf(at(job, 'steps'));
    const commands: CiCommand[] = [];
    for (const step of steps) commands.push(...stepCommands(step, folder), ...(await actionCommands(files, step)));
    const hasArtifacts = textsOf(steps.map((step) => at(step, 'uses'))).some((name) =>
      name.includes('/upload-artifact'),
    );
    jobs.push({ file, name, commands, needs: textsOf(at(job, 'needs')), hasArtifacts });
  }
  return jobs;
}

async function gitlabJobs(files: ProjectFiles): Promise<CiJob[]> {
  const pipeline = await yamlIn(files, GITLAB_FILE);
  /** Of several jobs that it extends, the last wins. */
  function inherited(job: unknown, key: string, depth = 0): unknown {
    if (at(job, key) !== undefined || depth === DEEPEST_EXTENDS) return at(job, key);
    const parents = textsOf(at(job, 'extends')).slice(-DEEPEST_EXTENDS);
    return parents.map((name) => inherited(at(pipeline, name), key, depth + 1)).findLast(Boolean);
  }
  // A name that begins with a dot is a template's.
  const jobs = Object.entries(Object(pipeline))
    .filter(([name]) => !name.startsWith('.'))
    .slice(0, MOST_JOBS);
  const stages = textsOf(at(pipeline, 'stages') ?? ['build', 'test', 'deploy']);
  const stageOf = (job: unknown) => stages.indexOf(textsOf(inherited(job, 'stage'))[0] ?? 'test');
  return jobs.map(([name, job]) => {
    const before =
      inherited(job, 'before_script') ?? at(pipeline, 'default', 'before_script') ?? at(pipeline, 'before_script');
    const script = [before, inherited(job, 'script')].flatMap(textsOf).join('\n');
    // A job that names none gets the files of all earlier stages.
    const named = inherited(job, 'dependencies') ?? inherited(job, 'needs');
    const needs = named
      ? textsOf(listOf(named).map((need) => at(need, 'job') ?? need))
      : jobs.flatMap(([name, other]) => (stageOf(other) < stageOf(job) ? name : []));
    const hasArtifacts = !!at(inherited(job, 'artifacts'), 'paths');
    return { file: GITLAB_FILE, name, commands: commandsOf(script, '.', true), needs, hasArtifacts };
  });
}

export async function ciJobs(files: ProjectFiles): Promise<CiJob[]> {
  const isUsual = (path: string) => Number(USUAL_NAME.test(basename(path)));
  const workflows = (await files.list(WORKFLOW_FOLDERS))
    .filter((path) => WORKFLOW_FOLDERS.includes(dirname(path)) && /\.ya?ml$/.test(path))
    .sort((a, b) => isUsual(b) - isUsual(a));
  const jobs: CiJob[] = [];
  for (const file of workflows.slice(0, MOST_FILES)) jobs.push(...(await workflowJobs(files, file)));
  return [...jobs, ...(await gitlabJobs(files))];
}
