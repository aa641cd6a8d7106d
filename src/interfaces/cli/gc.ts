import type { Env } from '../../platform/config/home.ts';
import { withClient } from './connection.ts';
import { printable, printJson, Terminal } from './format.ts';
export function collectGarbage(
  { dryRun = false, caches = false, json }: { dryRun?: boolean; caches?: boolean; json?: boolean },
  env: Env,
): Promise<number> {
  return withClient(env, async (client) => {
    const report = await client.call('collectGarbage', { body: { dry_run: dryRun, caches } });
    const { events, runs, workspaces, kept } = report;
    const terminal = new Terminal(json);
    if (json) printJson(report);
    terminal.say(
      `${dryRun ? 'Would remove' : 'Removed'}: events ${events}, run records ${runs}, folders ${workspaces.length}${caches ? `, package caches ${report.caches.length}` : ''}.`,
    );
    for (const path of [...workspaces, ...report.caches]) terminal.say(`  ${printable(path)}`);
    for (const { path, reason } of kept) terminal.warn(`${path} is kept. ${reason}`);
    return 0;
  });
}
