// What a ticket is told of its task. It is worked out from the task as it stands, so a crash loses nothing.

import { gradeOfTask } from '../../contract/card.ts';
import type { WorkErrorCode } from '../../contract/errors.ts';
import { gradeText } from '../../contract/receipt.ts';
import type { Engine } from '../../engine/engine.ts';
import { type Secret, withoutSecrets } from '../../engine/workspaces/secrets.ts';
import { plainText } from '../../platform/git/repository.ts';
import { sections } from '../../platform/models/prompt-text.ts';
import { quoted } from '../forges/quoted.ts';
import { ownLandedCommit, pendingChecks, receiptOf } from '../tasks/facts.ts';
import type { TaskRecord } from '../tasks/tasks.ts';

const LONGEST_SUMMARY = 4000;

export interface Outcome {
  /** A ticket is told each once. */
  key: string;
  text: string;
  /** What the agent wrote. */
  summary?: string | null;
  closes?: boolean;
}

/** An error's own words may name paths, providers and commands, which are not for whoever reads the ticket. */
const CAUSES: Partial<Record<WorkErrorCode, string>> = {
  budget_exhausted: 'It used up its budget.',
  checks_failed: 'Its checks did not pass.',
  command_failed: 'Its command failed.',
  no_progress: 'Its agent made no progress.',
  setup_failed: 'The project could not be set up.',
};

function gradeLine(task: TaskRecord): string {
  const verification = receiptOf(task.state.verification, pendingChecks(task));
  if (verification?.accepted) return '**Its checks failed, and a person accepted it.**';
  const { name, meaning } = gradeText(gradeOfTask({ has_changes: task.state.hasChanges, verification }));
  return `**${name}.** ${meaning}`;
}

function presentOutcome(task: TaskRecord, told: string[]): Outcome | undefined {
  const { landed, pullRequest, landing, wantsLanding, verification, error, attempts, result } = task.state;
  if (task.status === 'failed') {
    const text = sections('Muster could not complete this.', CAUSES[error?.code as WorkErrorCode]);
    return { key: `failed ${attempts}`, text };
  }
  const link = pullRequest && pullRequest.state !== 'closed' && `Pull request: ${pullRequest.url}`;
  if (landed) {
    const commit = ownLandedCommit(task);
    const where = `The work on this has landed on \`${landed.target}\`${commit ? ` as ${commit}` : ''}.`;
    const summary = told.some((key) => key.startsWith('completed')) ? null : result;
    return { key: `landed ${landed.at}`, text: sections(where, gradeLine(task), link), summary, closes: true };
  }
  // Its grade or its pull request is about to be known.
  if (task.status !== 'completed' || landing || wantsLanding || verification?.proving) return undefined;
  if (task.archived || task.state.undone) return undefined;
  const waits = task.state.hasChanges ? ' It has not landed yet.' : '';
  return {
    // Another round on the same work is no news.
    key: `completed ${pullRequest?.number ?? 0} ${told.filter((key) => /^(failed|landed)/.test(key)).length}`,
    text: sections(`Muster has completed its work on this.${waits}`, gradeLine(task), link),
    summary: result,
  };
}

/** The first that the ticket has not been told. */
export async function nextOutcome({ db, events }: Engine, task: TaskRecord, told: string[]) {
  // A task that is set to work again forgets its revert.
  const [last] = told.at(-1)?.startsWith('landed')
    ? await events.list(db, { taskId: task.id, kinds: ['LANDED', 'LANDING_UNDONE'], newestFirst: true, limit: 1 })
    : [];
  const outcome: Outcome | undefined =
    last?.kind === 'LANDING_UNDONE'
      ? {
          key: `undone ${told.at(-1)}`,
          text: `The work on this has been taken off \`${last.data.target}\` again. Reopen the ticket if it is still wanted.`,
        }
      : presentOutcome(task, told);
  return outcome && !told.includes(outcome.key) ? outcome : undefined;
}

export function commentOf({ text, summary }: Outcome, secrets: Secret[]): string {
  const said = withoutSecrets(plainText(summary ?? ''), secrets).trim();
  return sections(text, said && quoted(said.slice(0, LONGEST_SUMMARY).toWellFormed()));
}
