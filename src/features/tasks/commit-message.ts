import { trailersOf } from '../../contract/commit-receipt.ts';
import { partsOfInstall } from '../../contract/plan.ts';
import { checkText, isHidden, openCommandsOf } from '../../contract/receipt.ts';
import { shortened } from '../../contract/text.ts';
import type { WorkspaceSpec } from '../../engine/runs/spec.ts';
import { commitMessage, plainText } from '../../platform/git/repository.ts';
import { accountIdOf } from './facts.ts';
import type { TaskRecord } from './tasks.ts';

const LONGEST_BODY_LINE = 100;
const TASK_TRAILER = /^Muster-Task: (\S+)$/m;

export const taskTrailer = (taskId: string) => `Muster-Task: ${taskId}`;

/** The task that a commit was made for. */
export const taskOfMessage = (message: string) => TASK_TRAILER.exec(message)?.[1];

/** What someone wrote for the purpose. */
export const writtenMessage = ({ state }: TaskRecord) => state.commit_message ?? state.agentsMessage;

/** A script would bury the log, and common commit rules refuse a longer line. The task keeps the whole command. */
const ranLine = (command: string) => shortened(`Ran: ${command.trim().replaceAll(/\s+/g, ' ')}`, LONGEST_BODY_LINE);

export const messageOf = (task: TaskRecord, summary = task.state.result ?? '') =>
  writtenMessage(task) ?? commitMessage(task.spec.title, task.spec.run ? ranLine(task.spec.run) : summary).trim();

/** git takes only the last paragraph for trailers, so Muster's join those that are there. With `workspace`, its checks are among them. */
export function withTrailers(
  message: string,
  task: TaskRecord,
  workspace?: Pick<WorkspaceSpec, 'install' | 'setup'>,
): string {
  const { agent, checks } = task.spec;
  const receipt = workspace && {
    install: workspace.install ? partsOfInstall(workspace.install).run : null,
    setup: workspace.setup,
    checks: openCommandsOf(checks).map(checkText),
    leftOut: checks.filter(isHidden).length,
  };
  const own = plainText(message)
    .replaceAll(/\nMuster-[\w-]+: .*(\n[ \t]+\S.*)*/g, '')
    .trim();
  const last = own
    .split(/\n\s*\n/)
    .slice(1)
    .at(-1);
  const hasTrailers = last?.split('\n').every((line) => /^[\w-]+: \S/.test(line));
  return [
    `${own}${hasTrailers ? '' : '\n'}`,
    taskTrailer(accountIdOf(task)),
    ...(agent ? [`Muster-Agent: ${agent}`] : []),
    ...(receipt ? trailersOf(receipt) : []),
  ].join('\n');
}

/** Only a person can change such a message. */
export const isPersonsMessage = ({ spec, state }: TaskRecord) => !!state.commit_message || !spec.agent;
