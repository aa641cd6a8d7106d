// Tells a command that the machine or the network let down from one that failed.

import { NO_SPACE } from '../../contract/errors.ts';
import { stillCounts } from '../../platform/backoff.ts';
import { networkFailureIn, shortageIn } from '../../platform/shell/outages.ts';
import { Outage, shortageText } from '../runs/outage.ts';
import type { WorkspaceContext } from './context.ts';
import type { OwnCommand, OwnResult } from './own-command.ts';
import { isSetUp } from './own-command.ts';
import { say } from './phrases.ts';

/** About eight minutes. A command may itself be what uses the machine up, or only print such words. */
const MOST_SHORTAGE_WAITS = 9;

/** A host that the work has brought in may never have existed. */
async function isNamedByTheWork(
  { project, workspace }: WorkspaceContext,
  host: string,
  commit: string,
): Promise<boolean> {
  const { repository } = workspace;
  return (await repository.holdsText(commit, host)) && !(await repository.holdsText(await project.tip(), host));
}

export async function outageOf(
  context: WorkspaceContext,
  { purpose, command, commit }: OwnCommand,
  { exitCode, output, durationMs, obstacles, hadNoRoom }: OwnResult,
): Promise<Outage | undefined> {
  // A limit or a refusal looks like an outage to the command, and no wait would end it.
  if (exitCode === 0 || obstacles) return undefined;
  const { clock, config } = context.engine;
  const triedAt = clock.now() - durationMs;
  const sign = shortageIn(output);
  // A package manager may take back what it wrote before it ends.
  const wasFull = hadNoRoom || (isSetUp(purpose) && NO_SPACE.test(output));
  const shortage = wasFull ? say.noRoom({ command }) : sign && shortageText(sign);
  if (shortage) {
    const waits = stillCounts(context.run.progress.outage, triedAt)?.strikes ?? 0;
    return waits < MOST_SHORTAGE_WAITS ? new Outage(shortage, triedAt) : undefined;
  }
  const network = isSetUp(purpose) && config.lastValid.commands.network && networkFailureIn(output);
  if (!network || (network.host && commit && (await isNamedByTheWork(context, network.host, commit)))) return undefined;
  return new Outage(
    (purpose === 'install' ? say.installNetwork : say.setupNetwork)({ command, line: network.line }),
    triedAt,
  );
}
