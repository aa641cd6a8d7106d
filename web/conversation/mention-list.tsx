// The list of agents that opens when a person types @.
import { type KeyboardEvent, type RefObject, useId, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Agent } from '../../src/contract/agent.ts';
import { t } from '../ui/preferences.ts';

/** An @ that follows a letter belongs to an e-mail address. */
const BEGUN = /(?<![\w.])[@＠]([^\s@＠]{0,40})$/;

export function useMentionList(
  agents: Agent[],
  field: RefObject<HTMLTextAreaElement | null>,
  text: string,
  setText: (text: string) => void,
) {
  const id = useId();
  const [caret, setCaret] = useState(0);
  const [state, setState] = useState({ text, chosen: 0, isClosed: false });
  const { chosen, isClosed } = state.text === text ? state : { chosen: 0, isClosed: false };
  const begun = BEGUN.exec(text.slice(0, caret));
  const typed = begun?.[1]?.toLowerCase() ?? '';
  const fits = ({ id, name, identity: { mention_patterns: patterns } }: Agent) =>
    patterns.length > 0 && [id, name, ...patterns].some((word) => word.toLowerCase().includes(typed));
  const shown = begun && !isClosed ? agents.filter(fits) : [];

  function insert({ identity }: Agent): void {
    const before = `${text.slice(0, begun?.index)}${identity.mention_patterns[0]} `;
    flushSync(() => {
      setText(before + text.slice(caret).trimStart());
      setCaret(before.length);
    });
    field.current?.setSelectionRange(before.length, before.length);
  }

  /** Returns whether the key was the list's. */
  function takeKey(event: KeyboardEvent): boolean {
    const agent = shown[chosen];
    const step = { ArrowDown: 1, ArrowUp: shown.length - 1 }[event.key];
    if (!agent || event.shiftKey) return false;
    if (step !== undefined) setState({ text, chosen: (chosen + step) % shown.length, isClosed });
    else if (event.key === 'Escape') setState({ text, chosen, isClosed: true });
    else if (event.key === 'Enter' || event.key === 'Tab') insert(agent);
    else return false;
    event.preventDefault();
    return true;
  }

  const list = shown.length > 0 && (
    <div className="menu mentions" id={id} role="listbox" aria-label={t('Agents', '智能体')}>
      {shown.map((agent, index) => (
        <div
          key={agent.id}
          ref={(row) => {
            if (index === chosen) row?.scrollIntoView({ block: 'nearest' });
          }}
          id={`${id}-${index}`}
          className="menu-item"
          role="option"
          tabIndex={-1}
          aria-selected={index === chosen}
          data-highlighted={index === chosen || undefined}
          onMouseDown={(event) => {
            // The text keeps the focus.
            event.preventDefault();
            insert(agent);
          }}
        >
          <strong className="clip">{agent.name}</strong>
          <code className="muted">{agent.identity.mention_patterns[0]}</code>
          <span className="grow clip muted">{agent.description}</span>
          {agent.cannot_start && (
            <span className="tag" data-tone="error">
              {t('Cannot start', '无法启动')}
            </span>
          )}
        </div>
      ))}
    </div>
  );
  const followCaret = () => setCaret(field.current?.selectionStart ?? 0);
  const fieldProps = {
    onSelect: followCaret,
    onInput: followCaret,
    ...(list && { 'aria-controls': id, 'aria-activedescendant': `${id}-${chosen}` }),
  };
  return { list, takeKey, fieldProps };
}
