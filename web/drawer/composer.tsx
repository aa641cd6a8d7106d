import { useMutation } from '@tanstack/react-query';
import { Square } from 'lucide-react';
import type { Card } from '../../src/contract/card.ts';
import { isStarted } from '../../src/contract/task.ts';
import { give } from '../board/commands.tsx';
import { useScope } from '../board/scope.ts';
import { api } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { Form, TextArea } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { Problem } from '../ui/problem.tsx';
import { useKept } from '../ui/store.ts';
import { toast } from '../ui/toast.tsx';

/** A phone's keyboard has no Shift+Enter, so there Enter makes a new line. */
const entersSend = matchMedia('(pointer: fine)').matches;

export function Composer({ card }: { card: Card }) {
  const { id } = card;
  const scope = useScope();
  const [text, setText] = useKept(`comment.${id}`, '');
  const waitsForAnswer = card.waiting?.reason === 'human';
  const send = useMutation({
    mutationFn: (_unblocks: boolean) => api.call('comment', { id, body: { text } }),
    onSuccess(_, unblocks) {
      setText('');
      if (unblocks) give(scope, 'unblock', [card]);
      else if (waitsForAnswer)
        toast(t('Sent. The task is still blocked.', '已发送。任务仍处于阻塞状态。'), 'info', {
          label: t('Unblock', '解除阻塞'),
          run: () => give(scope, 'unblock', [card]),
        });
      else if (!document.querySelector('.story')) toast(t('Comment added to the activity.', '评论已添加到动态。'));
    },
  });
  const isRead = card.agent && isStarted(card.status);
  return (
    <Form className="composer stack tight" onSubmit={() => text.trim() && send.mutate(false)} busy={send.isPending}>
      <Problem error={send.error} />
      <div className="row">
        <TextArea
          rows={1}
          aria-label={t('Comment', '评论')}
          placeholder={isRead ? t('Tell the agent something…', '给智能体留言…') : t('Leave a comment…', '添加评论…')}
          readOnly={send.isPending}
          value={text}
          onChange={setText}
          onKeyDown={(event) => {
            if (event.key === 'Escape') event.currentTarget.closest<HTMLElement>('.drawer')?.focus();
            if (event.key !== 'Enter' || event.shiftKey || event.defaultPrevented || !entersSend) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        <Button
          type="submit"
          tone={text.trim() && !waitsForAnswer ? 'primary' : undefined}
          disabled={!text.trim() || send.isPending}
        >
          {t('Send', '发送')}
        </Button>
        {waitsForAnswer && text.trim() && (
          <Button tone="primary" disabled={send.isPending} onClick={() => send.mutate(true)}>
            {t('Send and unblock', '发送并解除阻塞')}
          </Button>
        )}
        {card.activity && (
          <Button tone="danger" icon={Square} onClick={() => give(scope, 'cancel', [card])}>
            {t('Stop', '停止')}
          </Button>
        )}
      </div>
    </Form>
  );
}
