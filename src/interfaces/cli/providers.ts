import { MusterError } from '../../contract/errors.ts';
import { suggest } from '../../contract/input.ts';
import type { Env } from '../../platform/config/home.ts';
import { withClient } from './connection.ts';
import { oneLine, printJson, Terminal } from './format.ts';
import { shown, t } from './language.ts';

/** With no name, every paused provider is resumed. */
export function resumeProviders(name: string | undefined, { json }: { json?: boolean }, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const paused = (await client.call('status', {})).pauses.map(({ provider }) => provider);
    if (name && paused.length > 0 && !paused.includes(name))
      throw new MusterError(
        'invalid_input',
        t(`"${name}" is not paused. ${suggest(name, paused)}`, `"${name}" 没有暂停。${shown(suggest(name, paused))}`),
      );
    const resumed = paused.filter((provider) => !name || provider === name);
    for (const provider of resumed) await client.call('resumeProvider', { name: provider });
    if (json) printJson({ resumed });
    else
      new Terminal().say(
        resumed.length > 0
          ? t(`Resumed ${oneLine(resumed.join(', '))}.`, `已恢复 ${oneLine(resumed.join(', '))}。`)
          : t('No provider is paused.', '没有已暂停的模型服务。'),
      );
    return 0;
  });
}
