// What a recipe is, and what it may look at.
import { basename, dirname, join } from 'node:path';
import { quote } from 'shell-quote';
import { type ProjectFiles, textIn } from '../../../engine/workspaces/project-files.ts';

const MAX_FILE_BYTES = 500_000;
const MAX_LOCKFILE_BYTES = 10_000_000;

/** A command, and where it runs. */
export interface Step {
  folder: string;
  command: string;
}

/** Commands start at the top of the repository. */
export const fromTop = ({ folder, command }: Step) =>
  folder === '.' ? command : `cd ${quote([folder.replace(/^-/, './-')])} && ${command}`;

/** As a line of a script, which it leaves in the folder that it was in. */
export const inSubshell = (step: Step) => (step.folder === '.' ? step.command : `(${fromTop(step)})`);

/** How one kind of project is installed and tested. */
export interface Recipe {
  /** The folder that its dependencies belong to: its own, or the top of its workspace. */
  root: string;
  setup: Step[];
  check: Step | undefined;
  /** How the commands begin that can be run once it is set up. */
  runners: string[];
}

/** A folder of the project. A file that is missing or broken reads as empty, since all that is made of it is a guess. */
export class Folder {
  private constructor(
    private readonly files: ProjectFiles,
    readonly path: string,
    readonly names: string[],
    /** The nearest first. */
    readonly above: Folder[],
  ) {}

  static async at(files: ProjectFiles, path: string): Promise<Folder> {
    const parent = path === '.' ? undefined : await Folder.at(files, dirname(path));
    const names = (await files.list([path])).map((path) => basename(path));
    return new Folder(files, path, names, parent ? [parent, ...parent.above] : []);
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.names.includes(name));
  }

  async text(name: string): Promise<string> {
    return this.has(name) ? (await textIn(this.files, join(this.path, name), MAX_FILE_BYTES)).text : '';
  }

  /** For a file that must be seen to its end. Nothing, if it cannot be. */
  async whole(name: string): Promise<string | undefined> {
    if (!this.has(name)) return undefined;
    const { text, truncated, problem } = await textIn(this.files, join(this.path, name), MAX_LOCKFILE_BYTES);
    return truncated || problem ? undefined : text;
  }

  async data(name: string, parse: (text: string) => unknown): Promise<unknown> {
    return this.text(name)
      .then(parse)
      .catch(() => undefined);
  }

  step(command: string): Step {
    return { folder: this.path, command };
  }
}

/** What parsed data holds under these keys, whatever its shape. */
export const at = (data: unknown, ...keys: string[]): unknown => keys.reduce((value, key) => Object(value)[key], data);

export const textsOf = (value: unknown): string[] => [value].flat(3).filter((item) => typeof item === 'string');
