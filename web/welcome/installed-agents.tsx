import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { Link } from 'wouter';
import { addUnique } from '../../src/contract/graph.ts';
import type { FoundProgram } from '../../src/contract/outside.ts';
import { useAgents } from '../data/agents.ts';
import { api } from '../data/api.ts';
import { useApi } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Checkbox } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { Problem } from '../ui/problem.tsx';
/** The coding agents on this machine. With one of them, no key is needed. */
export function InstalledAgents() {
  const found =
    useApi('listOutsidePrograms', {}, { changesUnseen: true }).data?.items.filter(({ state }) => state !== 'missing') ??
    [];
  const agents = useAgents();
  const [asks, setAsks] = useState(true);
  const choosing = useMutation({
    async mutationFn({ id, name, acp, agent_id }: FoundProgram) {
      const body = {
        id: addUnique(new Set(agents.map(({ id }) => id)), id),
        name,
        acp: { ...acp, allow: asks ? undefined : ['all'] },
      };
      await api.call('setDefaultAgent', { id: agent_id ?? (await api.call('createAgent', { body })).id });
    },
  });
  if (found.length === 0) return null;
  return (
    <section className="panel stack proposal">
      <div>
        <h3>{t('Use a coding agent that you already have', '使用你已有的编程智能体')}</h3>
        <p className="muted">
          {t(
            'It works with your own login, in the sandbox, and needs no key here. Muster still runs the checks.',
            '它在沙箱中使用你自己的登录工作，无需在此填写密钥。检查仍由 Muster 运行。',
          )}
        </p>
      </div>
      {found.map((program) => (
        <div key={program.id} className="row wrap">
          <strong className="grow">{program.name}</strong>
          {program.state === 'needs_adapter' ? (
            <span className="muted">
              {program.needs_node
                ? t(
                    `It needs its adapter, on Node ${program.needs_node} or later: `,
                    `需要先在 Node ${program.needs_node} 或更高版本上安装适配器：`,
                  )
                : t('It needs its adapter: ', '需要先安装适配器：')}
              <code className="whole">{program.install}</code>
            </span>
          ) : agents.some(({ id, is_default }) => is_default && id === program.agent_id) ? (
            <Link className="tag" data-tone="good" href={`/agents/${program.agent_id}/model`}>
              {t('The default agent', '默认智能体')}
            </Link>
          ) : (
            <Button busy={choosing.isPending} onClick={() => choosing.mutate(program)}>
              {t(`Use ${program.name}`, `使用 ${program.name}`)}
            </Button>
          )}
        </div>
      ))}
      {found.some(({ state, agent_id }) => state === 'installed' && !agent_id) && (
        <Checkbox checked={asks} onChange={setAsks}>
          {t('Ask me before each edit and command', '每次编辑和运行命令前都询问我')}
        </Checkbox>
      )}
      <Problem error={choosing.error} />
    </section>
  );
}
