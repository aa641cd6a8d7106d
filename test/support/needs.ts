import { TestRunner } from 'vitest';
import { remedyFor } from './programs.ts';

/** See global-setup.ts. */
export const isMissing = (program: string) => !!process.env.TEST_MISSING?.includes(program);

/** Skips the current test if the program is missing. */
export function needs(program: 'bubblewrap' | 'Chromium' | 'git-lfs' | 'PostgreSQL'): void {
  if (isMissing(program)) TestRunner.getCurrentTest().context.skip(remedyFor(program));
}
