import { useMutation } from '@tanstack/react-query';
import { X } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { isFinished, type LineComment, type Task } from '../../src/contract/task.ts';
import { reviewKey } from '../board/landing.ts';
import { api } from '../data/api.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { TextArea } from '../ui/form.tsx';
import { plural } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { Problem } from '../ui/problem.tsx';
import { useKept } from '../ui/store.ts';

// Comments on lines. They gather in this tab, and go to the agent together.

export type Place = Omit<LineComment, 'text'>;

const isAt = (a: Place, b: Place) => a.path === b.path && a.line === b.line && a.side === b.side;

export function lineName({ line, side }: Place): string {
  return side === 'old' ? t(`removed line ${line}`, `已删除的第 ${line} 行`) : t(`line ${line}`, `第 ${line} 行`);
}

export function useReview({ id, agent, archived, status }: Task) {
  const [kept, keep] = useKept<LineComment[] | null>(reviewKey(id), null);
  // A box takes the focus when it is opened, and not when it scrolls back into view.
  const justOpened = useRef<Place>(undefined);
  const comments = kept ?? [];
  const set = (next: LineComment[]) => keep(next.length > 0 ? next : null);
  const at = (place: Place) => comments.find((comment) => isAt(comment, place));
  const review = {
    comments,
    justOpened,
    at,
    begin(place: Place) {
      justOpened.current = place;
      set(at(place) ? [...comments] : [...comments.filter(({ text }) => text.trim()), { ...place, text: '' }]);
    },
    change: (place: Place, text: string) =>
      set(comments.map((comment) => (isAt(comment, place) ? { ...comment, text } : comment))),
    remove: (...places: Place[]) => set(comments.filter((comment) => !places.some((place) => isAt(comment, place)))),
  };
  return agent && !archived && status !== 'backlog' ? review : undefined;
}

export type PendingReview = NonNullable<ReturnType<typeof useReview>>;

export function CommentBox({ comment, review }: { comment: LineComment; review: PendingReview }) {
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!review.justOpened.current || !isAt(review.justOpened.current, comment)) return;
    review.justOpened.current = undefined;
    field.current?.focus();
  });
  return (
    <div className="row line-comment">
      <TextArea
        ref={field}
        rows={1}
        aria-label={t(`Your comment, ${lineName(comment)}`, `你对${lineName(comment)}的评论`)}
        placeholder={t('What should change here?', '这里需要怎么改？')}
        value={comment.text}
        onChange={(text) => review.change(comment, text)}
        onKeyDown={({ key }) => key === 'Escape' && !comment.text && review.remove(comment)}
      />
      <IconButton icon={X} label={t('Remove this comment', '删除这条评论')} onClick={() => review.remove(comment)} />
    </div>
  );
}

export function ReviewBar({ task: { id, status, landing }, review }: { task: Task; review: PendingReview }) {
  const lines = review.comments.filter(({ text }) => text.trim());
  const isLanding = landing.state === 'under_way';
  const reopens = isLanding || isFinished(status);
  const send = useMutation({
    async mutationFn(sent: LineComment[]) {
      if (isLanding) await api.call('cancel', { id });
      await api.call(reopens ? 'retry' : 'comment', { id, body: { lines: sent } });
    },
    onSuccess: (_, sent) => review.remove(...sent),
  });
  if (review.comments.length === 0) return null;
  return (
    <section className="review-bar stack tight" aria-label={t('Review', '审阅')}>
      <Problem error={send.error} />
      <div className="row">
        <span className="grow">{t(plural(lines.length, 'comment'), `${lines.length} 条评论`)}</span>
        <Button tone="quiet" onClick={() => review.remove(...review.comments)}>
          {t('Discard', '放弃')}
        </Button>
        <Button tone="primary" disabled={lines.length === 0} busy={send.isPending} onClick={() => send.mutate(lines)}>
          {reopens ? t('Request changes', '要求修改') : t('Send to the agent', '发送给智能体')}
        </Button>
      </div>
    </section>
  );
}
