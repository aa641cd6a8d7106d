// Runs the command that was typed, and reports what it throws.

import { CommanderError } from 'commander';
import { inLanguage } from './help.ts';
import { program } from './program.ts';

async function report(thrown: unknown): Promise<number> {
  const isUsage = thrown instanceof CommanderError;
  if (isUsage && thrown.exitCode === 0) return 0;
  const [{ errorInfo }, { printable, printJson }] = await Promise.all([
    import('../../contract/errors.ts'),
    import('./format.ts'),
  ]);
  const error = isUsage ? { code: 'invalid_input', message: inLanguage(thrown.message) } : errorInfo(thrown);
  if (!isUsage) {
    const explanation = (await import('../../platform/faults.ts')).explanationOf(thrown);
    console.error(explanation === undefined ? thrown : printable(explanation));
  }
  if (process.argv.includes('--json')) printJson({ error });
  return error.code === 'internal' || error.code === 'home_in_use' ? 1 : 2;
}

// A reader that goes away, as `head` does, is no reason to stop the work.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

await program.parseAsync().catch(async (error) => {
  process.exitCode = await report(error);
});
