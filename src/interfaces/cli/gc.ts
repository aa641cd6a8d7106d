import type { Env } from '../../platform/config/home.ts';
import { withClient } from './connection.ts';
import { printable, printJson, Terminal } from './format.ts';
import { t } from './language.ts';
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
      t(
        `${dryRun ? 'Would remove' : 'Removed'}: events ${events}, run records ${runs}, folders ${workspaces.length}${caches ? `, package caches ${report.caches.length}` : ''}.`,
        `${dryRun ? '将删除' : '已删除'}：事件 ${events} 条，运行记录 ${runs} 条，文件夹 ${workspaces.length} 个${caches ? `，软件包缓存 ${report.caches.length} 个` : ''}。`,
      ),
    );
    for (const path of [...workspaces, ...report.caches]) terminal.say(`  ${printable(path)}`);
    // Scripts read the paths from stdout, so the hint stays out of it.
    if (workspaces.length === 0 && !caches && !json)
      console.error(
        t(
          'Finished tasks keep their folders, and landed ones their branches, for retention.workspaces_days in config.json (default: 7).',
          '已结束任务的文件夹和已合入任务的分支会保留一段时间，天数由 config.json 的 retention.workspaces_days 决定（默认：7）。',
        ),
      );
    for (const { path, reason } of kept) terminal.warn(t(`${path} is kept. ${reason}`, `保留了 ${path}。${reason}`));
    return 0;
  });
}
