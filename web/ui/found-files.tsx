import type { BrokenFile, Skill } from '../../src/contract/skill.ts';
import { t } from './preferences.ts';
import { Notice } from './problem.tsx';
// Skills and templates are files that people keep in several places, and edit by hand.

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
