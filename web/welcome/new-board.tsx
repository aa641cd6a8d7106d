import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { Board, BoardSuggestion } from '../../src/contract/board.ts';
import { api } from '../data/api.ts';
import { reread, useApi } from '../data/queries.ts';
import { dailyCapHint, limitNames, toNumber } from '../spend/budget-fields.tsx';
import { PriceNote } from '../spend/price-note.tsx';
import { Button } from '../ui/button.tsx';
import type { TypedCheck } from '../ui/check-list.tsx';
import { CheckList, toChecks } from '../ui/check-list.tsx';
import { closeDialog, Dialog } from '../ui/dialog.tsx';
import { Field, Form, Input, TextArea } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { fieldProblem, Problem } from '../ui/problem.tsx';
import { useKept } from '../ui/store.ts';

export const boardTexts = {
  checks: t('Default checks', '默认检查'),
  checksHint: t(
    'New tasks get these. A task is done only when Muster has seen them pass.',
    '新任务会带上这些检查。只有 Muster 亲自运行并通过，任务才算完成。',
  ),
  setup: t('Setup command', '初始化命令'),
  setupHint: t('Runs once in each task’s new worktree.', '在每个任务的新工作树中运行一次。'),
};

/** The repository that Muster was started in, unless it has a board. */
export function useSuggestion(boards: Board[]): BoardSuggestion | undefined {
  const suggestion = useApi('suggestBoard', {}).data?.suggestion;
  return suggestion && !boards.some(({ repo }) => repo === suggestion.repo) ? suggestion : undefined;
}

export async function goToNewBoard({ id }: Board): Promise<void> {
  await reread('listBoards');
  closeDialog();
  navigate(`/boards/${id}`);
}

export function NewBoardForm({ suggestion }: { suggestion: BoardSuggestion | undefined }) {
  // What the person has typed wins over what is proposed for the folder.
  const [typed, setTyped] = useKept<
    Partial<Omit<BoardSuggestion, 'checks'>> & { checks?: TypedCheck[]; daily?: string }
  >('new-board', {});
  const { repo = suggestion?.repo ?? '' } = typed;
  const [folder, setFolder] = useState(typed.repo?.trim() ?? '');
  const found = useApi('suggestBoard', { query: { folder } }, { enabled: !!folder }).data?.suggestion;
  const proposed = repo === suggestion?.repo ? suggestion : repo && found;
  const { name = '', setup = '' } = { ...(proposed || {}), ...typed };
  const checks = typed.checks ?? (proposed ? proposed.checks : []).map((text) => ({ kind: 'shell', text }));
  const create = useMutation({
    mutationFn: () =>
      api.call('createBoard', {
        body: {
          name,
          repo: repo.trim() || null,
          setup: setup?.trim() || null,
          checks: toChecks(checks),
          daily_cost_usd: toNumber(typed.daily ?? ''),
        },
      }),
    onSuccess(board) {
      setTyped({});
      return goToNewBoard(board);
    },
  });
  return (
    <Form onSubmit={create.mutate} busy={create.isPending}>
      <Field
        label={t('Repository', '代码仓库')}
        hint={t(
          'Its full path. Leave it empty for work that needs no repository, such as research.',
          '填写完整路径。调研等不需要仓库的工作可以留空。',
        )}
        problem={fieldProblem(create.error, 'repo')}
      >
        <Input
          code
          value={repo}
          onChange={(repo) => setTyped({ ...typed, repo })}
          onBlur={() => setFolder(repo.trim())}
          placeholder="~/code/app"
        />
      </Field>
      <Field label={t('Name', '名称')} problem={fieldProblem(create.error, 'name')}>
        <Input required value={name} onChange={(name) => setTyped({ ...typed, name })} />
      </Field>
      <div className="fields">
        <Field label={boardTexts.checks} hint={boardTexts.checksHint}>
          <CheckList value={checks} onChange={(checks) => setTyped({ ...typed, checks })} />
        </Field>
        <Field label={boardTexts.setup} hint={boardTexts.setupHint}>
          <TextArea code rows={1} value={setup ?? ''} onChange={(setup) => setTyped({ ...typed, setup })} />
        </Field>
      </div>
      <Field label={limitNames.daily_cost_usd} hint={dailyCapHint}>
        <Input
          type="number"
          min={0}
          step="any"
          value={typed.daily ?? ''}
          onChange={(daily) => setTyped({ ...typed, daily })}
        />
      </Field>
      {typed.daily && <PriceNote />}
      <Problem error={create.error} shownBeside={['repo', 'name']} />
      <div className="row end">
        <Button tone="primary" type="submit" busy={create.isPending}>
          {t('Create board', '创建看板')}
        </Button>
      </div>
    </Form>
  );
}

export function NewBoardDialog({ suggestion }: { suggestion: BoardSuggestion | undefined }) {
  return (
    <Dialog title={t('New board', '新建看板')}>
      <NewBoardForm suggestion={suggestion} />
    </Dialog>
  );
}
