import type { Env } from '../../platform/config/home.ts';
import { withClient } from './connection.ts';
import { printable, printJson, Terminal } from './format.ts';
export function collectGarbage(
  { dryRun = false, json }: { dryRun?: boolean; json?: boolean },
  env: Env,
): Promise<number> {
  return withClient(env, async (client) => {
    const report = await client.call('collectGarbage', { body: { dry_run: dryRun } });
    const { events, runs, workspaces, kept } = report;
    const terminal = new Terminal(json);
    if (json) printJson(report);
    terminal.say(
      `${dryRun ? 'Would remove' : 'Removed'}: events ${events}, run records ${runs}, folders ${workspaces.length}.`,
    );
    for (const path of workspaces) terminal.say(`  ${printable(path)}`);
    for (const { path, reason } of kept) terminal.warn(`${path} is kept. ${reason}`);
    return 0;
  });
}
