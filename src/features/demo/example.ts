import { cp } from 'node:fs/promises';
import type { Env } from '../../platform/config/home.ts';
import { git } from '../../platform/git/git.ts';
import { packagePath } from '../../platform/package-info.ts';

export const EXAMPLE_PLAN = 'plan.yaml';

/** Makes a git repository of the bundled example. */
export async function copyExample(folder: string, env: Env): Promise<void> {
  await cp(packagePath('examples/expenses'), folder, { recursive: true });
  const options = { env, cwd: folder, settings: ['user.name=Muster', 'user.email=muster@localhost'] };
  await git(['init', '--quiet', '--initial-branch=main'], options);
  await git(['add', '--all', '--force'], options);
  await git(['commit', '--quiet', '--no-gpg-sign', '--message=Start the expense report'], options);
}
