import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('cleanup', {
  removeYourself: [
    'It is no longer used, but could not be removed. Remove it yourself.',
    '它已不再使用，但无法删除。请手动删除。',
  ],
  checkPermissions: [
    '{problem}. Check the permissions of the folder above it.',
    '{problem}。请检查其上级文件夹的权限。',
  ],
  hostSilent: ['That host did not answer. Try again when it is running.', '那台主机没有响应。请等它运行时再试。'],
  onlyCopy: [
    'It has the only copy of edits inside submodules ({names}). Copy what you need from {folder}, and delete that folder.',
    '其中有子模块内改动的唯一副本（{names}）。请从 {folder} 复制所需内容，然后删除该文件夹。',
  ],
  onlyEarlierCopy: [
    'It has the only copy of earlier edits inside submodules. Copy what you need from {folder}, and delete that folder.',
    '其中有先前子模块内改动的唯一副本。请从 {folder} 复制所需内容，然后删除该文件夹。',
  ],
  cannotMove: [
    'It could not be moved. Check the permissions of the folder above it.',
    '它无法移动。请检查其上级文件夹的权限。',
  ],
});
