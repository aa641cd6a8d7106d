import { useMutation } from '@tanstack/react-query';
import { Square } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { Agent } from '../../src/contract/agent.ts';
import { Button } from '../ui/button.tsx';
import { Form, TextArea } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { Problem } from '../ui/problem.tsx';
import { useKept } from '../ui/store.ts';
import { useMentionList } from './mention-list.tsx';

/** A phone's keyboard has no Shift+Enter, so there Enter makes a new line. It would also cover what was opened to be read. */
const hasKeyboard = matchMedia('(pointer: fine)').matches;

interface Props {
  /** What is typed is kept under this name until it has been sent. */
  draftKey: string;
  label: string;
  placeholder: string;
  takesFocus?: boolean;
  mentionable?: Agent[];
  send(text: string): Promise<unknown>;
  onSent?(): void;
  /** A second way to send, which does something else afterwards. */
  sendAnd?: false | { label: string; afterwards(): void };
  onStop?: false | null | (() => void);
}

export function MessageBox({
  draftKey,
  label,
  placeholder,
  takesFocus,
  mentionable = [],
  send,
  onSent,
  sendAnd,
  onStop,
}: Props) {
  const [text, setText] = useKept(draftKey, '');
  const field = useRef<HTMLTextAreaElement>(null);
  const mentions = useMentionList(mentionable, field, text, setText);
  const sending = useMutation({
    mutationFn: ({ sent }: { sent: string; afterwards?(): void }) => send(sent),
    onSuccess(_, { sent, afterwards }) {
      // What has been typed since stays.
      setText(text.startsWith(sent) ? text.slice(sent.length) : text);
      afterwards?.();
    },
  });
  useEffect(() => {
    if (takesFocus && hasKeyboard) field.current?.focus();
  }, [takesFocus]);
  const hasText = text.trim() !== '';
  return (
    <Form
      className="composer stack tight"
      onSubmit={() => hasText && sending.mutate({ sent: text, afterwards: onSent })}
      busy={sending.isPending}
    >
      {mentions.list}
      <Problem error={sending.error} />
      <div className="row">
        <TextArea
          {...mentions.fieldProps}
          ref={field}
          rows={1}
          aria-label={label}
          placeholder={placeholder}
          value={text}
          onChange={setText}
          onKeyDown={(event) => {
            if (event.defaultPrevented || mentions.takeKey(event)) return;
            if (event.key === 'Escape') event.currentTarget.closest<HTMLElement>('.drawer')?.focus();
            if (event.key !== 'Enter' || event.shiftKey || !hasKeyboard) return;
            event.preventDefault();
            event.currentTarget.form?.requestSubmit();
          }}
        />
        <Button
          type="submit"
          tone={hasText && !sendAnd ? 'primary' : undefined}
          disabled={!hasText || sending.isPending}
        >
          {t('Send', '发送')}
        </Button>
        {sendAnd && hasText && (
          <Button
            tone="primary"
            disabled={sending.isPending}
            onClick={() => sending.mutate({ sent: text, afterwards: sendAnd.afterwards })}
          >
            {sendAnd.label}
          </Button>
        )}
        {onStop && (
          <Button tone="danger" icon={Square} onClick={onStop}>
            {t('Stop', '停止')}
          </Button>
        )}
      </div>
    </Form>
  );
}
