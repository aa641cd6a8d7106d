// Makes commits again, with the same files and authors.
import type { Env } from '../config/home.ts';
import { splitOutput } from './git.ts';
import type { Repository } from './repository.ts';

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  message: string;
  /** The variables that give another commit the same author and date. */
  author: Env;
}

/** The history of `top` that none of `without` has, parents first. */
export async function commitsOf(repository: Repository, top: string, without: string[]): Promise<Commit[]> {
  const { stdout } = await repository.git(
    [
      'rev-list',
      '--stdin',
      '--reverse',
      '--topo-order',
      '--no-commit-header',
      '--format=%x00%H%n%T%n%P%n%an%n%ae%n%aI%n%B',
    ],
    { input: [top, ...without.map((commit) => `^${commit}`), ''].join('\n') },
  );
  return splitOutput(stdout, '\0').map((entry) => {
    const [id = '', tree = '', parents = '', name, email, date, ...message] = entry.split('\n');
    const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    return { id, tree, parents: splitOutput(parents, ' '), author, message: message.join('\n').trim() };
  });
}

export interface Remaking {
  /** By commit. */
  messages?: Map<string, string>;
  /** Signs every one, for as long as this allows. */
  signing?: AbortSignal;
}

/** `commits` come parents first. Returns what each has become, and any other commit as it is. */
export async function remake(
  repository: Repository,
  commits: Commit[],
  { messages, signing }: Remaking,
): Promise<(commit: string) => string> {
  const made = new Map<string, string>();
  const now = (commit: string) => made.get(commit) ?? commit;
  for (const { id, tree, parents, message, author } of commits)
    if (signing || messages?.has(id) || parents.some((parent) => made.has(parent)))
      made.set(id, await repository.commit(tree, parents.map(now), messages?.get(id) ?? message, author, signing));
  return now;
}
