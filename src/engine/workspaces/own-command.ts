// A command that Muster itself was asked to run, as opposed to one that a model chose.

import { constants } from 'node:fs';
import { mkdir, open, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { obstaclesText } from '../../contract/confinement.ts';
import type { CommandPurpose } from '../../contract/events.ts';
import type { Tx } from '../../platform/db/database.ts';
import { likelyRemedy } from '../../platform/shell/remedies.ts';
import { type CommandOptions, type CommandResult, withNote } from '../../platform/shell/shell.ts';
import type { Run } from '../runs/run.ts';
import type { AskForSlot, WorkspaceEngine } from './engine.ts';
import { type FailureReport, reportFailure } from './failure-report.ts';
import type { InstallResult } from './install-result.ts';
import type { Project } from './project.ts';
import type { WorkspaceRecord } from './records.ts';
import type { Sandbox } from './sandbox.ts';
import { knownSecrets, withoutSecrets } from './secrets.ts';
import type { Workspace } from './workspace.ts';

const KEPT_OUTPUT_BYTES = 16_000;
const MOST_SEARCHED_BYTES = 8_000_000;

export interface OwnCommand {
  purpose: CommandPurpose;
  command: string;
  /** What is run, if `command` only names it. */
  script?: string;
  /** No log of it is left where an agent could read it. */
  isHidden?: boolean;
  timeoutSeconds: number;
  sandbox: Sandbox;
  /** What a set-up runs on. */
  commit?: string;
  /** Commits together with the record of the command's end. */
  onEnd?(tx: Tx, result: CommandResult): Promise<void>;
}

export const isSetUp = (purpose: CommandPurpose) => purpose === 'install' || purpose === 'setup';

export type OwnResult = CommandResult & { failure?: FailureReport };

/** What setting up and checking need of a run. A trial has no run, and provides the same. */
export interface CommandRunner {
  engine: WorkspaceEngine;
  project: Project;
  workspace: Workspace;
  record: WorkspaceRecord | undefined;
  run: Pick<Run, 'boardId' | 'sessionId'>;
  signal: AbortSignal;
  runCommand(command: OwnCommand): Promise<OwnResult>;
  /** For a second command. */
  askForSlot?: AskForSlot;
  /** The result of the workspace's `install` for that commit. Throws `setup_failed` if it fails. */
  install(commit: string): Promise<InstallResult>;
}

/** The command may have put a link or a pipe in its log's place. */
export async function startOfLog(path: string): Promise<string> {
  const log = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const { buffer, bytesRead } = await log
    .read(Buffer.alloc(MOST_SEARCHED_BYTES), 0, MOST_SEARCHED_BYTES, 0)
    .finally(() => log.close());
  return stripVTControlCharacters(buffer.toString('utf8', 0, bytesRead)).replaceAll('\0', '␀');
}

export async function runOwnCommand(
  { engine, workspace, signal }: CommandRunner,
  { purpose, command, script: lines = command, timeoutSeconds, isHidden }: OwnCommand,
  shell: Pick<Sandbox, 'run'>,
  onOutput?: CommandOptions['onOutput'],
): Promise<OwnResult> {
  // Without `set -e`, only the last line of a check would count.
  const script = lines.includes('\n') ? `set -e; ${lines}` : lines;
  const limits = { timeoutSeconds, maxOutputBytes: KEPT_OUTPUT_BYTES };
  const result = await shell.run(script, { ...limits, signal, onOutput, isSetUp: isSetUp(purpose) });
  // The agent reads this, and the set-up's own variables are not for it.
  const hidden = isSetUp(purpose) ? await knownSecrets(engine, { ...workspace.spec, copy: [] }) : [];
  let { output, fullLog } = result;
  let searched = output;
  if (fullLog && result.exitCode !== 0) {
    const start = await startOfLog(fullLog).catch(() => '');
    searched = start.includes(output.slice(-200)) ? start : `${start}\n${output}`;
  }
  if (fullLog && (isHidden || hidden.length > 0)) {
    await rm(fullLog, { force: true });
    fullLog = undefined;
    output = `[Only the end is shown.]\n${output}`;
  } else if (fullLog) {
    // A throw-away copy takes its logs with it.
    await mkdir(workspace.at('output'), { recursive: true });
    const kept = join(workspace.at('output'), basename(fullLog));
    fullLog = await rename(fullLog, kept).then(
      () => kept,
      () => fullLog,
    );
    output = `[Only the end is shown. All of it is in ${fullLog}]\n${output}`;
  }
  const failure = result.exitCode === 0 ? undefined : reportFailure(withoutSecrets(searched, hidden));
  // Nobody is told how a command ended that went well.
  if (!failure) output = withNote(output, result.obstacles);
  return { ...result, fullLog, output: withoutSecrets(output, hidden), failure };
}

/** For one that failed: what would most likely mend it. */
export function remedyFor(
  { config }: WorkspaceEngine,
  command: string,
  { exitCode, stopped, output, failure, obstacles }: OwnResult,
) {
  if (!failure) return undefined;
  if (obstacles) return obstaclesText(obstacles);
  const result = { command, exitCode, timedOut: stopped === 'timeout', output: `${failure.excerpt}\n${output}` };
  return likelyRemedy(result, config.lastValid.commands.network);
}
