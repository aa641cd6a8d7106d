import { Hand, Search } from 'lucide-react';
import { useDeferredValue, useMemo, useRef } from 'react';
import { type Card, needsPerson } from '../../src/contract/card.ts';
import { useAgentName } from '../data/agents.ts';
import { useApi } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Select } from '../ui/form.tsx';
import { count } from '../ui/format.ts';
import { useShortcuts } from '../ui/keys.ts';
import { t } from '../ui/preferences.ts';
import { priorityNames } from './words.ts';

export const noFilter = { text: '', agent: '', priority: '', needsYou: false };
export type Filter = typeof noFilter;

/** No agent's id can be this. */
const NO_AGENT = '$';

export function useFiltered(boardId: string, cards: Card[] | undefined, { text, agent, priority, needsYou }: Filter) {
  const q = useDeferredValue(text.trim());
  const found = useApi('searchTasks', { id: boardId, query: { q } }, { enabled: !!q, keepPrevious: true }).data?.items;
  return useMemo(() => {
    const ids = q && found ? new Set(found) : undefined;
    return cards?.filter(
      (card) =>
        (!ids || ids.has(card.id)) &&
        (!agent || agent === (card.agent ?? NO_AGENT)) &&
        (!priority || priority === card.priority) &&
        (!needsYou || needsPerson(card)),
    );
  }, [cards, q, found, agent, priority, needsYou]);
}

interface Props {
  cards: Card[];
  needingYou: number;
  filter: Filter;
  onChange(filter: Filter): void;
}

export function Filters({ cards, needingYou, filter, onChange }: Props) {
  const agentName = useAgentName();
  const search = useRef<HTMLInputElement>(null);
  const agents = useMemo(() => [...new Set(cards.map(({ agent }) => agent))], [cards]);
  const toggleNeedsYou = () => onChange({ ...filter, needsYou: !filter.needsYou });
  useShortcuts({ '/': () => search.current?.select(), n: toggleNeedsYou });
  return (
    <search className="filters">
      <label className="search-box">
        <Search aria-hidden />
        <span className="unseen">{t('Search', '搜索')}</span>
        <input
          ref={search}
          type="search"
          className="input"
          placeholder={t('Search', '搜索')}
          value={filter.text}
          onChange={({ target }) => onChange({ ...filter, text: target.value })}
          onKeyDown={({ key, currentTarget }) => (key === 'Escape' || key === 'Enter') && currentTarget.blur()}
        />
      </label>
      <Button icon={Hand} aria-pressed={filter.needsYou} onClick={toggleNeedsYou}>
        {t('Needs you', '需要你处理')}
        {needingYou > 0 && (
          <span className="tag figure" data-tone="warning">
            {count(needingYou)}
          </span>
        )}
      </Button>
      <Select
        aria-label={t('Agent', '智能体')}
        options={{
          '': t('All agents', '全部智能体'),
          ...Object.fromEntries(agents.map((agent) => [agent ?? NO_AGENT, agentName(agent)])),
        }}
        value={filter.agent}
        onChange={(agent) => onChange({ ...filter, agent })}
      />
      <Select
        aria-label={t('Priority', '优先级')}
        options={{ '': t('All priorities', '全部优先级'), ...priorityNames }}
        value={filter.priority}
        onChange={(priority) => onChange({ ...filter, priority })}
      />
      {Object.values(filter).some(Boolean) && (
        <Button tone="quiet" onClick={() => onChange(noFilter)}>
          {t('Clear', '清除')}
        </Button>
      )}
    </search>
  );
}
