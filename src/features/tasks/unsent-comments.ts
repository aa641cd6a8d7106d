// Comments on the lines of a diff, from when they are typed until they are sent or discarded.

import { MusterError } from '../../contract/errors.ts';
import { MOST_LINE_COMMENTS } from '../../contract/limits.ts';
import { type AnchoredComment, CommentId, type UnsentComment } from '../../contract/task.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson, toJson } from '../../platform/db/schema.ts';
import type { Lifecycle } from './lifecycle.ts';
import { say } from './phrases.ts';
import type { TaskRecord } from './tasks.ts';

export async function unsentCommentsOn({ sql }: Reader, boardId: string): Promise<UnsentComment[]> {
  const rows = await sql
    .selectFrom('unsent_comments')
    .innerJoin('tasks', 'tasks.id', 'task_id')
    .selectAll('unsent_comments')
    .where('board_id', '=', boardId)
    .orderBy('unsent_comments.created_at')
    .orderBy('comment_id')
    .execute();
  return rows.map(({ comment_id, task_id, comment }) => ({ id: comment_id, task_id, ...fromJson(comment) }));
}

export async function keepComment(
  lifecycle: Lifecycle,
  tx: Tx,
  task: TaskRecord,
  id: string,
  given: AnchoredComment,
): Promise<void> {
  if (!CommentId.safeParse(id).success) throw new MusterError('invalid_input', say.badCommentId);
  const [key, comment] = [{ task_id: task.id, comment_id: id }, toJson(given)];
  if (!(await tx.rows('unsent_comments', key).update({ comment }))) {
    if ((await tx.rows('unsent_comments', { task_id: task.id }).all()).length >= MOST_LINE_COMMENTS)
      throw new MusterError('too_large', say.tooManyComments({ most: MOST_LINE_COMMENTS }));
    await tx.rows('unsent_comments').insert({ ...key, comment, created_at: tx.now });
  }
  await lifecycle.record(tx, task, 'UNSENT_COMMENTS_CHANGED', {}, null);
}

export async function forgetComments(
  lifecycle: Lifecycle,
  tx: Tx,
  task: TaskRecord,
  comments: { id?: string }[] = [],
): Promise<void> {
  const comment_id = comments.flatMap(({ id }) => id ?? []);
  if (comment_id.length > 0 && (await tx.rows('unsent_comments', { task_id: task.id, comment_id }).delete()))
    await lifecycle.record(tx, task, 'UNSENT_COMMENTS_CHANGED', {}, null);
}
