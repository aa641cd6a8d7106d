import { useState } from 'react';
import type { BrokenFile, Skill } from '../../src/contract/skill.ts';
import { useApi } from '../data/queries.ts';
import { lastBoard } from '../shell/page.tsx';
import { Select } from './form.tsx';
import { t } from './preferences.ts';
import { Notice } from './problem.tsx';
// Skills, templates and MCP servers are files that people keep in several places, and edit by hand.

export const sourceNames: Record<Skill['source'], string> = {
  repository: t('Project', '项目'),
  home: t('Home', '主目录'),
  bundled: t('Built in', '内置'),
};

export function BrokenFiles({ files }: { files: BrokenFile[] }) {
  return files.map(({ path, message }) => (
    <Notice key={path} tone="warning" title={t('This file cannot be read', '无法读取此文件')}>
      {message}
    </Notice>
  ));
}

/** The board whose project's files are shown beside the home's. */
export function useProject() {
  const boards = useApi('listBoards', {}).data?.items.filter(({ archived, repo }) => !archived && repo) ?? [];
  const [picked, setPicked] = useState<string>();
  const board = picked ?? (boards.find(({ id }) => id === lastBoard.get()) ?? boards[0])?.id;
  const options = Object.fromEntries(
    boards.map(({ id, name }) => [id, t(`With those of ${name}`, `包含“${name}”项目中的`)]),
  );
  return {
    board,
    picker: boards.length > 1 && (
      <Select
        className="start"
        aria-label={t('Project', '项目')}
        options={options}
        value={board ?? ''}
        onChange={setPicked}
      />
    ),
  };
}
