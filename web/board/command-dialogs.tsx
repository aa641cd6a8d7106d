// What commands ask a person before they are given, and what one says when it is refused.

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Card } from '../../src/contract/card.ts';
import { refusalOf } from '../../src/contract/moves.ts';
import type { LineComment, Task } from '../../src/contract/task.ts';
import { api } from '../data/api.ts';
import { changeTask } from '../data/change-task.ts';
import { useApi } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import type { TypedCheck } from '../ui/check-list.tsx';
import { CheckList, toChecks, typedChecks } from '../ui/check-list.tsx';
import { closeDialog, Dialog } from '../ui/dialog.tsx';
import { Field, Form, TextArea } from '../ui/form.tsx';
import { plural } from '../ui/format.ts';
import { Sentence } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Notice, Problem } from '../ui/problem.tsx';
import { Pending } from '../ui/states.tsx';
import { useKept } from '../ui/store.ts';
import { StatusGlyph } from './glyphs.tsx';
import { reviewKey } from './landing.ts';
import { commandNames, failureName } from './words.ts';

function Submit({ label, sending }: { label: string; sending: { isPending: boolean; error: unknown } }) {
  return (
    <>
      <Problem error={sending.error} />
      <div className="row end">
        <Button tone="primary" type="submit" busy={sending.isPending}>
          {label}
        </Button>
      </div>
    </>
  );
}

const noteTexts = {
  block: {
    title: commandNames.block,
    label: t('Reason', '原因'),
    hint: t('Optional. It stops at its next step, until you unblock it.', '可选。任务会在下一步停下，直到你解除阻塞。'),
  },
  retry: {
    title: t('Request changes', '要求修改'),
    label: t('What should change?', '需要修改什么？'),
    hint: t('It goes on from its finished work, and is checked again.', '任务会在已完成的基础上继续，并重新接受检查。'),
  },
  comment: {
    title: t('Comment', '评论'),
    label: t('Comment', '评论'),
    hint: t('Its agent reads this at its next step.', '智能体会在下一步读到这条评论。'),
  },
};

export function NoteDialog({ card: { id, number }, command }: { card: Card; command: keyof typeof noteTexts }) {
  const [text, setText] = useKept(`${command}-note.${id}`, '');
  const [review, setReview] = useKept<LineComment[] | null>(reviewKey(id), null);
  const lines = (command === 'retry' && review?.filter(({ text }) => text.trim())) || [];
  const send = useMutation({
    mutationFn: () =>
      command === 'block'
        ? api.call(command, { id, body: { reason: text.trim() || undefined } })
        : api.call(command, { id, body: { text: text.trim() || undefined, lines } }),
    onSuccess() {
      setText('');
      if (lines.length > 0) setReview(null);
      closeDialog();
    },
  });
  const { title, label, hint } = noteTexts[command];
  return (
    <Dialog title={`${title} · #${number}`}>
      <Form onSubmit={send.mutate} busy={send.isPending}>
        <Field label={label} hint={hint}>
          <TextArea required={command !== 'block' && lines.length === 0} value={text} onChange={setText} />
        </Field>
        {lines.length > 0 && (
          <p>
            {t(`With your ${plural(lines.length, 'line comment')}.`, `将一并发送你的 ${lines.length} 条行内评论。`)}
          </p>
        )}
        <Submit label={title} sending={send} />
      </Form>
    </Dialog>
  );
}

function DescribeForm({ task, command }: { task: Task; command: 'specify' | 'retry' }) {
  const [base, setBase] = useState(task);
  const [typed, setTyped] = useKept<{ description?: string; run?: string; checks?: TypedCheck[] }>(
    `${command}.${task.id}`,
    {},
  );
  const { description = task.description, run = task.run, checks = typedChecks(task.checks) } = typed;
  const send = useMutation({
    async mutationFn() {
      const changed = await changeTask(base, { ...typed, checks: typed.checks && toChecks(typed.checks, task.checks) });
      // One that is still trying by itself takes up the new description at once.
      if (!refusalOf(changed, command)) await api.call(command, { id: task.id });
    },
    onError: () => setBase(task),
    onSuccess() {
      setTyped({});
      closeDialog();
    },
  });
  return (
    <Form onSubmit={send.mutate} busy={send.isPending}>
      {command === 'retry' && task.error && (
        <Notice tone="error" title={failureName(task.error.code)}>
          <Sentence text={task.error.message} />
        </Notice>
      )}
      <Field
        label={t('Description', '描述')}
        hint={t('Say what to do, and how to tell that it is done.', '说明要做什么，以及怎样才算完成。')}
      >
        <TextArea
          rows={run === null ? 6 : 2}
          value={description}
          onChange={(description) => setTyped({ ...typed, description })}
        />
      </Field>
      {run !== null && (
        <Field label={t('Command', '命令')}>
          <TextArea code required rows={1} value={run} onChange={(run) => setTyped({ ...typed, run })} />
        </Field>
      )}
      <Field label={t('Checks', '检查')}>
        <CheckList value={checks} onChange={(checks) => setTyped({ ...typed, checks })} />
      </Field>
      <Submit
        label={command === 'retry' ? t('Save and retry', '保存并重试') : t('Move to the backlog', '移入待办')}
        sending={send}
      />
    </Form>
  );
}

export function DescribeDialog({ id, command }: { id: string; command: 'specify' | 'retry' }) {
  const task = useApi('getTask', { id });
  return (
    <Dialog title={[commandNames[command], task.data?.title].filter(Boolean).join(' · ')}>
      {task.data && task.isFetchedAfterMount ? (
        <DescribeForm task={task.data} command={command} />
      ) : (
        <Pending of={task} />
      )}
    </Dialog>
  );
}

/** In `cycle` each task would come after the next one, and the last is the first again. */
export function CycleDialog({ cycle }: { cycle: Card[] }) {
  return (
    <Dialog title={t('That would make a cycle', '这样会形成循环依赖')}>
      <p className="muted">
        {t(
          'These tasks would wait for each other for ever, so the link was not made. Remove one of the others first.',
          '这些任务会永远互相等待，因此没有建立依赖。请先移除其中一条依赖。',
        )}
      </p>
      <ol className="cycle">
        {cycle.map(({ id, number, title, status }, index) => (
          <li key={index === 0 ? 'first' : id}>
            {index > 0 && (
              <p className="cycle-link" data-tone={index === 1 ? 'error' : 'calm'}>
                {index === 1 ? t('would wait for (refused)', '将等待（已拒绝）') : t('waits for', '等待')}
              </p>
            )}
            <p className="panel row">
              <StatusGlyph status={status} />
              <span className="muted">#{number}</span>
              <span className="clip">{title}</span>
            </p>
          </li>
        ))}
      </ol>
      <div className="row end">
        <Button tone="primary" onClick={closeDialog}>
          {t('OK', '知道了')}
        </Button>
      </div>
    </Dialog>
  );
}
