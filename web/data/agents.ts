import type { Agent } from '../../src/contract/agent.ts';
import { t } from '../ui/preferences.ts';
import { useApi } from './queries.ts';

const none: Agent[] = [];

export const useAgents = () => useApi('listAgents', {}, { isShared: true }).data?.items ?? none;

/** An agent that is gone is known by its id. A task with none is a command. */
export function useAgentName(): (id: string | null) => string {
  const agents = useAgents();
  return (id) =>
    id === null
      ? t('Command', '命令')
      : (agents.find((agent) => agent.id === id)?.name ??
        (agents.length > 0 ? t(`${id} (deleted)`, `${id}（已删除）`) : id));
}
