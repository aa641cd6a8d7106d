// Tells the agent what to do: at the start of a session, and again whenever the task or its start has changed.

import type { Check, ShellCheck } from '../../contract/receipt.ts';
import { checkText, commandsOf, criteriaFor } from '../../contract/receipt.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { RunContext } from '../runs/context.ts';
import type { AgentWork, WorkspaceSpec } from '../runs/run.ts';
import { isOfKind } from '../sessions/entry.ts';
import { filesInCommit, filesInFolder } from '../workspaces/project-files.ts';
import type { Start } from '../workspaces/tables.ts';
import { agentLayers, systemPromptOf } from './layers.ts';
import { projectRules } from './project-rules.ts';
import { fenced } from './prompt.ts';
import { skillsSection } from './skills.ts';

const UPDATED = 'The task has changed. Your own edits are kept. This is how it stands now.';
const REBASED = 'The task is the same, and the code that it starts from has changed. Your own edits are kept.';

export function conflictSection({ start: { conflicts } }: Pick<RunContext, 'start'>): string | false {
  return (
    conflicts.files.length > 0 &&
    [
      '# First: resolve a merge conflict',
      'The work that this task starts from was merged, and these files conflict:',
      conflicts.files.map((file) => `- ${file}`).join('\n'),
      conflicts.details.length > 0 && fenced(conflicts.details.join('\n')),
      'Before anything else, edit each one so that the intent of both sides is kept and no <<<<<<<, ======= or >>>>>>> marker remains. ' +
        'No merge is in progress, so `git status` does not list them; just edit the files. The task cannot complete while markers remain.',
    ]
      .filter(Boolean)
      .join('\n\n')
  );
}

const CREDENTIALS =
  'Give `finish` your evidence as verifiable_credentials: commands that you ran with `bash` after your last edit, each with its exact ' +
  'text and exit code, and files that you made. Muster holds each against its own records, and one that is false fails the round. ' +
  'An independent verifier then examines the work.';

export function checksSection(checks: Check[], isVerified = false, onCopy = false, later: ShellCheck[] = []): string {
  const others = [...new Set(later.map(checkText))].filter((shell) => !checks.map(checkText).includes(shell));
  const [commands, criteria] = [commandsOf(checks).map(({ shell }) => fenced(shell)), criteriaFor(checks, isVerified)];
  return [
    '# Checks',
    checks.length === 0 && !isVerified && 'Nothing is run when you finish, so verify the work yourself with care.',
    commands.length > 0 &&
      `When you finish, Muster runs these ${onCopy ? 'on a clean copy of your work, after the setup and without the files that git ignores' : 'in the workspace'}. Each must exit with code 0.\n\n${commands.join('\n')}`,
    criteria.length > 0 &&
      `An independent verifier, who sees your files and not this conversation, must find each of these true:\n\n- ${criteria.join('\n- ')}`,
    others.length > 0 &&
      `When it lands, it must pass these as well, so do not break them:\n\n${others.map(fenced).join('\n')}`,
    isVerified && CREDENTIALS,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function subfolderNote({ subfolder }: WorkspaceSpec): string | false {
  return (
    !!subfolder &&
    `This board is about the folder ${subfolder}. Paths and commands, the checks included, start at the top of the repository and not there.`
  );
}

function workspaceSection({ workspace: { files, spec }, engine }: RunContext, start: Start): string {
  const place = spec.inPlace
    ? `You work in ${files}, the user's own folder. It may hold their uncommitted work and other tasks may be changing it, so touch only what the task needs, and do not use git to commit, stash or switch.`
    : `You work in ${files}, a git checkout of your own at commit ${start.commit.slice(0, 12)}.`;
  const setup = start.setupFailure
    ? `Setup failed here. Fix the cause and run it again.\n${fenced(start.setupFailure)}`
    : `This setup command has already run there:\n${fenced(spec.setup ?? '')}`;
  const network = !engine.config.lastValid.commands.network && 'Commands have no network access.';
  return ['# Workspace', place, subfolderNote(spec), spec.setup && !spec.inPlace && setup, network]
    .filter(Boolean)
    .join('\n\n');
}

/** Returns what enters it in the transcript, unless it is there. */
export async function briefingFor(context: RunContext, work: AgentWork, start: Start) {
  const { session, engine, workspace } = context;
  const { checks = [], isVerified, laterChecks = [] } = context.run.spec.gate ?? {};
  // The brief has the plan's goal.
  const later = laterChecks.filter(({ shell }) => !workspace.spec.inPlace && !work.brief.includes(fenced(shell)));
  const { folder } = workspace.spec;
  const skills = work.skills.length > 0 && skillsSection(engine.skillsIn(folder), work.skills);
  const [conflicts, place] = [conflictSection({ start }), workspaceSection(context, start)];
  const checking = checksSection(checks, isVerified, !workspace.spec.inPlace, later);
  const task = [work.brief, skills, checking].filter(Boolean).join('\n\n');
  const text = [conflicts, task, place].filter(Boolean).join('\n\n');
  const earlier = session.entries.findLast(isOfKind('brief'));
  if (earlier?.message.text === text) return undefined;
  const files = start.isDeferred
    ? filesInCommit(workspace.repository, start.commit)
    : filesInFolder(workspace.files, engine.home.root);
  const prompt =
    session.systemPrompt === undefined &&
    systemPromptOf(
      await agentLayers(engine, 'task', work.agentId, folder),
      await projectRules(files, workspace.spec.subfolder),
    );
  return async (tx: Tx) => {
    if (prompt) await session.begin(tx, prompt);
    if (!earlier) return session.append(tx, { role: 'user', kind: 'brief', text });
    // Why it has changed comes first, and what has not is not said again.
    const count = await session.receiveMail(tx);
    if (count > 0) await context.lease.record(tx, 'MAIL_DELIVERED', { count });
    const isSameTask = earlier.message.text.includes(`${task}\n\n# Workspace`);
    const forModel = isSameTask ? [conflicts, place].filter(Boolean).join('\n\n') : undefined;
    await session.append(tx, { role: 'user', kind: 'notice', text: isSameTask ? REBASED : UPDATED });
    await session.append(tx, { role: 'user', kind: 'brief', text, forModel });
  };
}
