import type { InstallOffer as Offer } from '../../src/contract/board.ts';
import { useApi } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';

interface Props {
  boardId: string;
  /** As it stands in the form. The offer holds only for the one that it was made from. */
  setup: string;
  onAccept(offer: Offer): void;
}

export function InstallOffer({ boardId, setup, onAccept }: Props) {
  const offer = useApi('offerInstall', { id: boardId }).data?.offer;
  if (offer?.replaces !== setup) return null;
  return (
    <Notice
      tone="info"
      title={t('This board could install once', '此看板可以只安装一次')}
      actions={<Button onClick={() => onAccept(offer)}>{t('Move it to the install command', '移到安装命令')}</Button>}
    >
      {t(
        'Its setup installs the dependencies again for every task and every round of checks. Nothing changes until you save.',
        '它的初始化命令会为每个任务、每轮检查重新安装依赖。保存之前不会有任何改动。',
      )}
    </Notice>
  );
}
