import { MusterError } from '../../contract/errors.ts';
import { sentences } from '../../contract/text.ts';
import { describeEnding } from '../../platform/shell/shell.ts';
import { type CopiedFile, copyFiles } from './copied-files.ts';
import { type CommandRunner, remedyFor } from './own-command.ts';
import { say } from './phrases.ts';
import { Sandbox } from './sandbox.ts';
import type { Workspace } from './workspace.ts';

const SETUP_TIMEOUT_SECONDS = 1800;

/** Copies files in and runs `setup`. Returns how that failed, if it did. */
export async function setUp(
  runner: CommandRunner,
  workspace: Workspace,
  usual: Sandbox,
  copied: CopiedFile[],
  commit: string,
): Promise<MusterError | undefined> {
  const { engine, run } = runner;
  const { setup, setupEnv: variables, folder } = workspace.spec;
  await copyFiles(copied, folder, workspace.files);
  if (!setup) return undefined;
  const missing = variables?.find((name) => !engine.env[name]);
  if (missing) throw new MusterError('needs_setup', say.setupLacksVariable({ missing }), { mend_in: 'board' });
  // A process that was left running would show the variables to the commands that come later.
  const sandbox = variables ? new Sandbox(engine, workspace, run, { variables }) : usual;
  const result = await runner
    .runCommand({ purpose: 'setup', command: setup, timeoutSeconds: SETUP_TIMEOUT_SECONDS, sandbox, commit })
    .finally(() => variables && sandbox.close());
  if (result.exitCode === 0) return undefined;
  const message = say.setupFailed({ setup, ending: describeEnding(result, SETUP_TIMEOUT_SECONDS) });
  const remedy = remedyFor(engine, setup, result);
  return new MusterError('setup_failed', sentences(message, remedy), { output: result.output });
}
