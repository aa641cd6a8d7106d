import { navigate } from 'wouter/use-browser-location';
import type { Agent } from '../../src/contract/agent.ts';
import { useAgents } from '../data/agents.ts';
import { api } from '../data/api.ts';
import { useApi } from '../data/queries.ts';
import { Confirmation } from '../ui/confirmation.tsx';
import { count } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { Notice, Problem } from '../ui/problem.tsx';

export function DeleteAgentDialog({ agent, onDeleted }: { agent: Agent; onDeleted(): void }) {
  const { id, name, workspace, is_default } = useAgents().find(({ id }) => id === agent.id) ?? agent;
  const { data: usage, error } = useApi('agentUsage', { id });
  const obstacle = is_default
    ? t('It is the default agent. Make another one the default first.', '它是默认智能体。请先将另一个智能体设为默认。')
    : usage?.is_running &&
      t('It is working. Wait for its tasks and chats, or stop them.', '它正在工作。请等待或停止它的任务和对话。');
  async function run() {
    await api.call('deleteAgent', { id });
    navigate('/agents');
    onDeleted();
  }
  return (
    <Confirmation
      title={t(`Delete ${name}?`, `删除 ${name}？`)}
      action={t('Delete the agent', '删除智能体')}
      disabled={!usage || !!obstacle}
      run={run}
    >
      <p>
        {t(
          'This deletes its configuration, its workspace and its sessions. It cannot be undone.',
          '这会删除它的配置、工作区和会话，且无法撤销。',
        )}
      </p>
      <dl className="facts">
        <dt>{t('Id', 'ID')}</dt>
        <dd className="mono">{id}</dd>
        <dt>{t('Workspace', '工作区')}</dt>
        <dd className="mono">{workspace}</dd>
        <dt>{t('Sessions', '会话')}</dt>
        <dd>{usage && count(usage.sessions)}</dd>
        {!!usage?.unfinished_tasks && (
          <>
            <dt>{t('Unfinished tasks', '未完成的任务')}</dt>
            <dd>
              {t(
                `${count(usage.unfinished_tasks)}. They cannot run until you give them another agent.`,
                `${count(usage.unfinished_tasks)} 个。在指派给其他智能体之前无法运行。`,
              )}
            </dd>
          </>
        )}
      </dl>
      {obstacle && <Notice tone="warning">{obstacle}</Notice>}
      <Problem error={error} />
    </Confirmation>
  );
}
