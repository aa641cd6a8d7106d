// What comes back from sub-agents: their files into the parent's, and a report into its conversation.

import { basename } from 'node:path';
import type { SubAgent } from '../../contract/sub-agent.ts';
import type { Unrendered } from '../../contract/text.ts';
import { isReply, textOf } from '../../engine/sessions/entry.ts';
import { readEntries } from '../../engine/sessions/session.ts';
import type { WorkspaceContext } from '../../engine/workspaces/context.ts';
import { workspacesById } from '../../engine/workspaces/records.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { toJson } from '../../platform/db/schema.ts';
import { Comparison } from '../../platform/git/comparison.ts';
import { mergeCommits } from '../../platform/git/merging.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { shorten } from '../../platform/models/prompt-text.ts';
import { discardSpentForks, findMembers, type Member, updateMember, viewMembers, workOf } from './members.ts';
import type { Returned } from './tables.ts';

const MOST_FILES = 200;
const MOST_SHOWN_CONFLICTS = 10;
const SHOWN_VERSION_BYTES = 1500;

export interface Results {
  /** One for each sub-agent that was asked about, in order. */
  reports: object[];
  /** Must commit together with the reports, so that the parent gets each exactly once. */
  markReported(tx: Tx): Promise<void>;
}

/** The state of the files that the parent has already had from this work's history. */
async function baseFor(repository: Repository, member: Member, commit: string, merged: string[]): Promise<string> {
  if (member.returned) return member.returned.commit;
  const had = [member.fork];
  for (const other of merged) if (await repository.contains(commit, other)) had.push(other);
  return (await mergeCommits(repository, await repository.independent(had), 'What the parent has had')).commit;
}

/** A sub-agent that is built on others holds their work and has settled their conflicts, so only it is merged. */
async function bringBack(context: WorkspaceContext, due: Member[]): Promise<Map<string, Returned>> {
  const { workspace, sandbox, engine } = context;
  const { repository } = workspace;
  const returned = new Map<string, Returned>();
  const done = due.flatMap((member) => {
    const commit = workOf(member)?.commit;
    return commit ? { member, commit } : [];
  });
  if (done.length === 0) return returned;
  const starts = await workspacesById(
    engine.db,
    done.map(({ member }) => member.id),
  );
  const merged = (await findMembers(engine.db, { parent_session_id: context.session.id })).flatMap(
    (each) => each.returned?.commit ?? [],
  );

  const history = done.flatMap(({ member, commit }) => [commit, member.fork, starts.get(member.id)?.start?.commit]);
  await context.project.need([...history, ...merged]);
  const latest = await repository.independent(done.map(({ commit }) => commit));
  const clashes = new Map<string, string[]>();
  for (const { member, commit } of done) {
    const base = await baseFor(repository, member, commit, member.after.length > 0 ? merged : []);
    let conflicts: string[] = [];
    if (latest.includes(commit) && base !== commit) {
      await context.readiness.needSetUp();
      ({ conflicts } = await sandbox.whileFrozen(() => workspace.snapshots.takeChanges(context.start, base, commit)));
      merged.push(commit);
    }
    clashes.set(member.id, conflicts);
  }
  await context.shareWork("the merge of your sub-agents' files");
  const unmerged = new Set([...clashes.values()].flat());
  for (const { member, commit } of done) {
    const conflicts = clashes.get(member.id) ?? [];
    // Work that others were built on comes back through them, so it is left out wherever they conflicted.
    const isLeftOut = (path: string) => (latest.includes(commit) ? conflicts.includes(path) : unmerged.has(path));
    const own = await new Comparison(repository, starts.get(member.id)?.start?.commit ?? member.fork, commit).files();
    const files = own
      .flatMap(({ path, old_path }) => (old_path ? [old_path, path] : path))
      .filter((path) => !isLeftOut(path));
    returned.set(member.id, {
      commit,
      files: files.slice(0, MOST_FILES),
      moreFiles: Math.max(0, files.length - MOST_FILES),
      conflicts: conflicts.slice(0, MOST_FILES),
    });
  }
  return returned;
}

async function excerpt(chunks: AsyncIterable<Buffer>): Promise<string> {
  for await (const chunk of chunks) {
    if (chunk.includes(0)) return '(binary)';
    return (
      chunk.toString('utf8', 0, SHOWN_VERSION_BYTES) + (chunk.length > SHOWN_VERSION_BYTES ? '\n[Cut for length.]' : '')
    );
  }
  return '';
}

/** The parent's version stays in place, and the sub-agent's is put where the parent can read it. */
async function bothVersions(
  { workspace, sandbox, start }: WorkspaceContext,
  { commit, conflicts }: Returned,
): Promise<object[]> {
  if (conflicts.length === 0) return [];
  const { repository } = workspace;
  const ours = await sandbox.whileFrozen(() => workspace.snapshots.filesNow(start));
  const versions: object[] = [];
  for (const [index, path] of conflicts.entries()) {
    const [yours, theirs] = [await repository.blobAt(ours, path), await repository.blobAt(commit, path)];
    const content = ({ id }: { id: string }) => repository.stream(['cat-file', 'blob', id]);
    const their_file = theirs && workspace.at(`output/${theirs.id.slice(0, 8)}-${basename(path).slice(-80)}`);
    if (their_file) await (await sandbox.files()).write(their_file, content(theirs));
    const shown = async (blob: typeof yours) =>
      index >= MOST_SHOWN_CONFLICTS ? undefined : blob ? excerpt(content(blob)) : '(no such file)';
    versions.push({ path, yours: await shown(yours), theirs: await shown(theirs), their_file });
  }
  return versions;
}

const CONFLICT_ADVICE =
  'These files were changed on both sides, and still hold your version. Bring in what you want of theirs.';

/** How one stands, without its result. */
export async function progressOf(
  reader: Reader,
  { id, key, status, activity, waiting, spent, completed_at }: Unrendered<SubAgent>,
): Promise<object> {
  if (completed_at) return { id, key, status, spent, completed_at };
  const replies = (await readEntries(reader, id)).filter(isReply);
  // A reply with no call is a result, which is told only once.
  const said = replies.map(({ message, calls }) => (calls.length > 0 ? textOf(message) : '')).findLast(Boolean);
  const progress = {
    steps: replies.length,
    doing: activity ? `${activity.action} ${activity.detail}`.trim() : waiting?.message,
    last_said: said && shorten(said, 100),
  };
  return { id, key, status, still_running: true, progress, spent };
}

export function outcomeOf(
  { status, result, metadata, error, verification }: Unrendered<SubAgent>,
  roomTokens: number,
): object {
  const shown = result === null ? undefined : shorten(result, roomTokens);
  return {
    result: shown,
    about_result:
      shown && shown !== result
        ? 'It is cut for length. For more, call sub_agents with "list" and this id alone.'
        : undefined,
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
    error: error
      ? { ...error, output: error.output ? shorten(String(error.output), roomTokens) : undefined }
      : undefined,
    checked: verification ? { passed: verification.passed, reason: verification.reason } : undefined,
    note:
      status === 'skipped'
        ? 'It did not run, because one before it did not complete.'
        : status === 'completed'
          ? undefined
          : result === null
            ? 'Its files were not merged. They are kept, and you can resume it.'
            : 'It was stopped early, so its work may be incomplete and was not checked.',
  };
}

/** Takes the results of those of the members that are due. The others are reported by how they stand. */
export async function takeResultsOf(
  context: WorkspaceContext,
  members: Member[],
  due: Member[],
  roomTokens: number,
): Promise<Results> {
  const { db } = context.engine;
  const returned = await bringBack(context, due);
  for (const groupId of new Set(due.map(({ group_id }) => group_id))) await discardSpentForks(context.engine, groupId);
  const reports: object[] = [];
  for (const view of await viewMembers(context.engine.runs, db, members)) {
    const member = due.find(({ id }) => id === view.id);
    const back = returned.get(view.id);
    const conflicts = back ? await bothVersions(context, back) : [];
    reports.push({
      ...(await progressOf(db, view)),
      ...(member && outcomeOf(view, roomTokens / due.length)),
      ...(member?.by === 'muster' && {
        why: 'The person mentioned this agent, so Muster handed it their message. Pass its answer on.',
      }),
      ...(back?.files.length && { files_merged: back.files, more_files_merged: back.moreFiles || undefined }),
      ...(conflicts.length > 0 && { conflicts, about_conflicts: CONFLICT_ADVICE }),
    });
  }
  return {
    reports,
    async markReported(tx) {
      for (const member of due) {
        const back = returned.get(member.id);
        await updateMember(tx, member, { is_reported: 1, returned: back && toJson<Returned | null>(back) });
      }
    },
  };
}
