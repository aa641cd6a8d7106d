import { definePhrases } from '../contract/text.ts';

export const say = definePhrases('platform', {
  makeRoom: ['{cause}. Make room on the disk, and try again.', '{cause}。请腾出磁盘空间后重试。'],
});
