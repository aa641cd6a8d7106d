import { CircleCheck } from 'lucide-react';
import type { McpServer } from '../../src/contract/mcp.ts';
import { api } from '../data/api.ts';
import { reread } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { Notice, Problem } from '../ui/problem.tsx';
import { useResultFor } from '../ui/result.ts';

interface Props {
  server: McpServer;
  board: string | undefined;
  /** Only what is saved can be tested, so nothing is said of anything else. */
  isEdited?: boolean;
}

export function McpTrial({ server: { name, version, problem, is_accepted }, board, isEdited }: Props) {
  const trial = useResultFor([version, board, is_accepted], () =>
    api.call('testMcpServer', { name, query: { board } }).finally(() => reread('listMcpServers')),
  );
  const hasResult = !isEdited && !trial.isPending;
  const tools = hasResult && !problem && trial.data?.problem === null && trial.data.tools;
  return (
    <>
      {is_accepted && (
        <div className="row">
          <Button disabled={isEdited} busy={trial.isPending} onClick={() => trial.run()}>
            {t('Test', '测试')}
          </Button>
          <p className="hint">
            {isEdited
              ? t('Save it first.', '请先保存。')
              : board && t('Starts it as a task of this project would.', '像此项目的任务那样启动它。')}
          </p>
        </div>
      )}
      <Problem error={hasResult && trial.error} />
      {hasResult && problem && <Notice tone="error">{problem}</Notice>}
      {tools && (
        <Notice
          tone="good"
          role="status"
          icon={CircleCheck}
          title={t(plural(tools.length, 'tool'), `${tools.length} 个工具`)}
        >
          {tools.join(', ')}
        </Notice>
      )}
    </>
  );
}
