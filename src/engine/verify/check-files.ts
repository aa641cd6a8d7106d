// Which of a project's files a check runs, as far as reading the commands shows. A file that a check only
// reads, as `grep` does, is the work and not its judge.
import { posix } from 'node:path';
import { parse } from 'shell-quote';

const DEEPEST = 6;

/** Wrappers that stand before the real command. */
const WRAPPER =
  /^(if|then|else|elif|while|until|do|!|\{|time|env|exec|command|nice|timeout|xargs|npx|bunx|sudo|\d+[smh]?|-.*|\w+=.*)$/s;
const LOADS_A_FILE = /^(-r|--require|--import|--loader)$/;
const TAKES_A_VALUE = /^([-+][a-z]*o|-r|--require|--import|--loader|-W|-X)$/;
const SHELL = /^(bash|sh|zsh|dash|source|\.)$/;
const INTERPRETER = /^(node|deno|bun|tsx|ts-node|python[\d.]*|ruby|perl|php|lua|Rscript|pwsh|java|go|elixir)$/;
const RUNS_ANOTHER = /^(uv|poetry|pipenv|pdm|hatch|bundle)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const TEST_RUNNER = /^(pytest|unittest|vitest|jest|mocha|playwright|ava|rspec|phpunit|bats)$/;

/** What a program reads, unasked, to learn what to run. A new one counts as much as a changed one. */
const settingsOf: Record<string, RegExp> = {
  make: /^(GNUm|[Mm])akefile$/,
  just: /^\.?[Jj]ustfile$/,
  rake: /^Rakefile$/,
  tox: /^tox\.ini$/,
  nox: /^noxfile\.py$/,
  npm: /^\.npmrc$/,
  pytest: /(^|\/)(conftest\.py|pytest\.ini)$/,
  vitest: /(^|\/)vitest\.(config|workspace)\.\w+$/,
  jest: /(^|\/)jest\.config\.\w+$/,
  mocha: /(^|\/)\.mocharc\.\w+$/,
  playwright: /(^|\/)playwright\.config\.\w+$/,
  rspec: /^\.rspec$/,
  phpunit: /^phpunit\.xml(\.dist)?$/,
};

export interface CheckFiles {
  /** Or globs. */
  paths: Set<string>;
  settings: Set<RegExp>;
  /** By package.json: the scripts in it that run. The rest of that file may change freely. */
  scripts: Map<string, Set<string>>;
}

export function scriptsIn(packageFile: string | undefined): Map<string, unknown> {
  try {
    return new Map(Object.entries(JSON.parse(packageFile ?? '').scripts));
  } catch {
    return new Map();
  }
}

/** A loop's variable stands for the first thing that it goes through. */
function withLoopsFilledIn(script: string): string {
  return [...script.matchAll(/\bfor (\w+) in ([^\s;$]+)/g)].reduce(
    (filled, [, name, first = '']) => filled.replaceAll(new RegExp(`\\$\\{?${name}\\b\\}?`, 'g'), () => first),
    script,
  );
}

/** The words of each simple command. A file that is its input counts as a last word, and one that is its output does not. */
function simpleCommands(script: string): string[][] {
  const commands: string[][] = [];
  for (const line of withLoopsFilledIn(script)
    .replaceAll(/\\\r?\n/g, ' ')
    .split(/\r?\n/)) {
    let [words, isRedirected] = [[] as string[], false];
    commands.push(words);
    // A variable's value is unknown, and the parser refuses some forms of one. A substitution is a command like any other.
    for (const token of parse(line.replaceAll(/\$\{[^}]*\}?/g, '_').replaceAll(/"?\$\(|`/g, ' ; '))) {
      if (typeof token === 'string' || 'pattern' in token) {
        if (!isRedirected) words.push(typeof token === 'string' ? token : token.pattern);
        isRedirected = false;
      } else if ('op' in token && /[<>]/.test(token.op)) isRedirected = token.op !== '<';
      else {
        words = [];
        commands.push(words);
      }
    }
  }
  return commands.filter((words) => words.length > 0);
}

/** `read` gives the text of a file as it was before the work. */
export async function filesRunBy(
  commands: string[],
  read: (path: string) => Promise<string | undefined>,
): Promise<CheckFiles> {
  const found: CheckFiles = { paths: new Set(), settings: new Set(), scripts: new Map() };

  async function noteFile(path: string, cwd: string, depth: number, isShell: boolean): Promise<void> {
    if (found.paths.has(path)) return;
    found.paths.add(path);
    const text = await read(path);
    if (text && (isShell || /^#!.*\b(ba|z|da)?sh\b/.test(text))) await follow(text, cwd, depth + 1);
  }

  async function noteScript(name: string, cwd: string, depth: number): Promise<void> {
    const file = posix.join(cwd, 'package.json');
    const [scripts, noted] = [scriptsIn(await read(file)), found.scripts.get(file) ?? new Set<string>()];
    if (!scripts.has(name) || noted.has(name)) return;
    for (const each of [`pre${name}`, name, `post${name}`]) {
      found.scripts.set(file, noted.add(each));
      await follow(String(scripts.get(each) ?? ''), cwd, depth + 1);
    }
  }

  async function noteCommand([word = '', ...rest]: string[], cwd: string, depth: number): Promise<void> {
    if (WRAPPER.test(word)) return noteCommand(rest, cwd, depth);
    const program = posix.basename(word);
    const follows = (option: RegExp, index: number) => option.test(rest[index - 1] ?? '');
    const operands = rest.filter((argument, index) => !argument.startsWith('-') && !follows(TAKES_A_VALUE, index));
    for (const loaded of INTERPRETER.test(program) ? rest.filter((_, index) => follows(LOADS_A_FILE, index)) : [])
      found.paths.add(posix.join(cwd, loaded));
    const [first = '', second = ''] = operands;
    if (word.includes('/')) await noteFile(posix.join(cwd, word), cwd, depth, false);
    if (Object.hasOwn(settingsOf, program)) found.settings.add(settingsOf[program] as RegExp);
    if (RUNS_ANOTHER.test(program) || (PACKAGE_MANAGER.test(program) && first === 'exec'))
      return noteCommand(operands.slice(1), cwd, depth);
    if (PACKAGE_MANAGER.test(program))
      await noteScript(/^run(-script)?$/.test(first) ? second : first === 't' ? 'test' : first, cwd, depth);
    if (program === 'make')
      await follow(
        (await read(posix.join(cwd, 'Makefile')))?.match(/(?<=^\t[@-]*)[^@-].*/gm)?.join('\n') ?? '',
        cwd,
        depth + 1,
      );
    if (SHELL.test(program)) {
      if (/^-\w*c$/.test(rest[0] ?? '')) await follow(first, cwd, depth + 1);
      else await noteFile(posix.join(cwd, first), cwd, depth, true);
    } else if (INTERPRETER.test(program) && rest[0] === '-m') await noteCommand(rest.slice(1), cwd, depth);
    else if (
      TEST_RUNNER.test(program) ||
      (INTERPRETER.test(program) && (rest.includes('--test') || first === 'test'))
    ) {
      for (const operand of operands) found.paths.add(posix.join(cwd, operand.replace(/::.*/, '')));
    } else if (INTERPRETER.test(program) && !rest.some((argument) => /^(-e|-p|-c|--eval|--print)$/.test(argument))) {
      // What follows the script is its input.
      found.paths.add(posix.join(cwd, first === 'run' ? second : first));
    }
  }

  async function follow(script: string, from: string, depth: number): Promise<void> {
    let cwd = from;
    for (const words of depth > DEEPEST ? [] : simpleCommands(script)) {
      if (words[0] === 'cd') cwd = posix.join(cwd, words[1] ?? '.');
      else await noteCommand(words, cwd, depth);
    }
  }

  for (const command of commands) await follow(command, '.', 0);
  return found;
}
