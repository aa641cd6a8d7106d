import { MusterError } from '../../contract/errors.ts';
import { isReply } from '../sessions/entry.ts';
import { postMail } from '../sessions/inbox.ts';
import type { WorkspaceContext } from './context.ts';
import { say } from './phrases.ts';
import type { WorkspaceRecord } from './records.ts';
import type { Workspace } from './workspace.ts';

// Goes on with a workspace that another host had. Its files come from the last snapshot that was pushed.

function movedNotice({ files }: Workspace, lacks: string[]): string {
  return [
    '# You have been moved to another machine',
    `The machine that you worked on is gone. Your workspace is now ${files}, restored from a snapshot, and its setup has run again.`,
    lacks.length > 0
      ? `The snapshot lacks the changes of these calls, so look at the files and redo what is missing:\n${lacks.map((call) => `- ${call}`).join('\n')}`
      : 'It holds the changes of every call that returned a result. A call that was cut off has left nothing.',
    'Also lost: files that git ignores, what you had installed or put in $TMPDIR, background processes, and your own git commits and stashes. What you had committed is still in the files.',
  ].join('\n\n');
}

export async function takeOver(
  context: WorkspaceContext,
  { host, start, saved, result }: WorkspaceRecord,
): Promise<void> {
  const { engine, lease, run, session, workspace, project } = context;
  const { spec } = project;
  if (spec.chat && !spec.inPlace) throw new MusterError('worker_lost', say.machineGone);
  // A SQLite home that has lost its host-id still has its files.
  const isStillHere = host === spec.host && project.isHere;
  if (spec.inPlace || !start || isStillHere) {
    return lease.write((tx) => context.updateRecord(tx, spec.chat ? { start: null, path: null } : {}));
  }

  // The board's own host pushes no snapshot as it works.
  const isAtRest = host === spec.host && !project.isHere;
  const commit =
    start.pending ?? (isAtRest ? await project.ask('saveWork', { start }) : (saved?.commit ?? start.commit));
  const { round } = run.progress;
  const known = [
    start.commit,
    start.upstream,
    ...start.bases,
    result?.commit,
    result?.start?.upstream,
    ...(result?.bases ?? []),
  ];
  await project.need([commit, round?.snapshot.commit, ...known]);
  await workspace.discard();
  await workspace.repository.setRef(workspace.ref('snapshot'), commit);

  const lacks = isAtRest ? [] : (saved?.lacks ?? []);
  const notice = { kind: 'notice', text: movedNotice(workspace, lacks) } as const;
  // What was handed in is not what is here.
  const phase = lacks.length > 0 && run.phase === 'verify' ? 'work' : run.phase;
  await lease.step(async (tx) => {
    await context.updateRecord(tx, { start: { ...start, pending: commit }, saved: { commit, lacks: [] }, path: null });
    await lease.record(tx, 'MOVED', {
      host: (await engine.hosts.find(tx, engine.hosts.ownId))?.name ?? '',
      lost: lacks,
    });
    // Mail would send work that has been handed in back to the model.
    if (session.entries.some(isReply) && phase !== 'deliver')
      await (phase === 'verify' ? session.append(tx, { role: 'user', ...notice }) : postMail(tx, session.id, notice));
    await lease.advance(tx, phase, round?.findings ? {} : { round: undefined });
  });
}
