// Puts a task into the engine's terms.
import type { ErrorInfo } from '../../contract/errors.ts';
import type { EventData } from '../../contract/events.ts';
import { defaults } from '../../contract/plan.ts';
import { fenced } from '../../engine/loop/prompt.ts';
import type { Job } from '../../engine/runs/run.ts';
import { slug } from '../../engine/workspaces/branch.ts';
import type { BoardRecord } from './boards.ts';
import type { PlanRecord } from './plan-records.ts';
import type { TaskRecord } from './tasks.ts';

/** All parents' results together, so that a join of a hundred tasks still fits a model's window. */
const RESULT_CHARACTERS = 60_000;

function parentResult({ key, spec, state }: TaskRecord, room: number): string {
  const fit = (text: string) => (text.length > room ? `${text.slice(0, room)}\n[Cut for length.]` : text);
  return [
    `## ${spec.title}${spec.title === key ? '' : ` (${key})`}`,
    state.result ? fenced(fit(state.result)) : 'It left no summary.',
    Object.keys(state.metadata).length > 0 && `Metadata:\n${fenced(fit(JSON.stringify(state.metadata)))}`,
    !state.verification && 'Its work was not checked.',
  ]
    .filter(Boolean)
    .join('\n\n');
}

function brief({ spec }: TaskRecord, parents: TaskRecord[]): string {
  const results = parents.length > 0 && [
    '# Results of the tasks that this one depends on',
    'Their changes are already in your files. These are their own reports.',
    ...parents.map((parent) => parentResult(parent, Math.floor(RESULT_CHARACTERS / parents.length))),
  ];
  return [`# Your task: ${spec.title}`, spec.description.trim(), ...(results || [])].filter(Boolean).join('\n\n');
}

export function jobFor(task: TaskRecord, parents: TaskRecord[], board: BoardRecord, plan: PlanRecord | undefined): Job {
  const { spec } = task;
  return {
    title: spec.title,
    checks: spec.checks,
    maxRounds: spec.max_verification_rounds,
    work: spec.run
      ? { kind: 'command', command: spec.run, timeoutSeconds: spec.timeout_seconds ?? defaults.command_timeout_seconds }
      : {
          kind: 'agent',
          brief: brief(task, parents),
          agentId: spec.agent ?? '',
          approve: [...new Set([...board.settings.approve, ...spec.approve])],
          model: spec.model,
          maxIterations: spec.budget.max_agent_iterations,
        },
    workspace: {
      id: workspaceIdOf(task),
      gitDir: board.gitDir,
      isPrivate: board.isPrivate,
      folder: board.folder,
      inPlace: !spec.worktree,
      target: plan?.target ?? board.target,
      branch: plan ? `muster/${slug(plan.name)}/${slug(task.key)}` : `muster/${task.number}-${slug(spec.title)}`,
      parents: parents.flatMap(({ key, state: { commit, branch } }) => (commit ? { name: key, commit, branch } : [])),
      setup: plan?.settings.setup ?? board.settings.setup,
      copy: plan?.settings.copy ?? board.settings.copy,
    },
  };
}

/** The two kinds are kept apart, so that changing `worktree` loses neither's work. */
export function workspaceIdOf({ id, spec }: Pick<TaskRecord, 'id' | 'spec'>): string {
  return spec.worktree ? id : `${id}-in-place`;
}

export function failureNotice({ message, output }: ErrorInfo): string {
  return [
    '# The previous attempt at this task failed',
    message,
    typeof output === 'string' && output && fenced(output),
    'Its changes are still in the workspace: review them with `git status` and `git diff`, keep what is good, and do not repeat what failed.',
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const TAKE_OVER_NOTICE =
  'This task was begun before it was given to you. What was done so far is in the workspace: review it with `git status`, `git diff` and `git log`.';

export function earlierAnswer({ tool, text, approved, note }: EventData['APPROVAL_DECIDED']): string {
  return `Earlier in this task they ${approved ? 'accepted' : 'rejected'} this call of ${tool}:\n${fenced(text)}\nThey said: ${note}`;
}
