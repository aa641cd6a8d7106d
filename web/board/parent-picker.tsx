import { useState } from 'react';
import type { Card } from '../../src/contract/card.ts';
import { closeDialog, Dialog } from '../ui/dialog.tsx';
import { Form, Input } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { StatusGlyph } from './glyphs.tsx';
import { link } from './links.tsx';
import type { Scope } from './scope.ts';

const MOST_SHOWN = 8;

/** Makes a dependency without a mouse, or between cards that are far apart. */
export function ParentPicker({ scope, card }: { scope: Scope; card: Card }) {
  const [text, setText] = useState('');
  const wanted = text.trim().toLowerCase().replace(/^#/, '');
  const others = (scope.cards.state.get().cards ?? []).filter(
    ({ id, archived }) => !archived && id !== card.id && !card.after.includes(id),
  );
  const byNumber = others.filter(({ number }) => String(number) === wanted);
  const byTitle = others.filter(({ title }) => title.toLowerCase().includes(wanted)).reverse();
  const found = [...new Set([...byNumber, ...byTitle])].slice(0, MOST_SHOWN);
  const choose = (parent: Card | undefined) => {
    if (!parent) return;
    closeDialog();
    link(scope, parent, card);
  };
  return (
    <Dialog title={t(`#${card.number} runs after…`, `#${card.number} 在哪个任务之后运行？`)}>
      <Form onSubmit={() => choose(found[0])}>
        <Input
          aria-label={t('Title or number', '标题或编号')}
          placeholder={t('Title or number', '标题或编号')}
          value={text}
          onChange={setText}
        />
      </Form>
      <ul>
        {found.map((parent) => (
          <li key={parent.id}>
            <button type="button" className="menu-item" onClick={() => choose(parent)}>
              <StatusGlyph status={parent.status} />
              <span className="muted figure">#{parent.number}</span>
              <span className="clip">{parent.title}</span>
            </button>
          </li>
        ))}
        {found.length === 0 && <li className="muted">{t('No other task fits.', '没有符合的任务。')}</li>}
      </ul>
    </Dialog>
  );
}
