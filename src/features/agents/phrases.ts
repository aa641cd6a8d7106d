import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('agents', {
  firstName: ['Main', '主智能体'],
  firstDescription: ['Does whatever no other agent is asked to.', '处理没有指派给其他智能体的一切事情。'],
  noAgent: ['There is no agent "{id}". {suggestion}', '没有智能体 "{id}"。{suggestion}'],
  cannotStart: ['The agent "{id}" cannot start. {error}', '智能体 "{id}" 无法启动。{error}'],
  idTaken: ['There is already an agent "{id}". Choose another id.', '已经有智能体 "{id}" 了。请换一个 id。'],
  staleVersion: [
    '"{name}" has changed since that version. Compare it with your changes, and send them again.',
    '“{name}”在那个版本之后有过改动。请与你的改动比较后重新提交。',
  ],
  mendFirst: ['Mend its file first. {error}', '请先修复它的文件。{error}'],
  brokenDefault: [
    '"{id}" cannot be the default while its file is broken. {error}',
    '"{id}" 的文件有误，不能设为默认。{error}',
  ],
  renameFolder: ['{folder}: Rename this folder. {cause}', '{folder}：请重命名这个文件夹。{cause}'],
  emptyFile: [
    '{path} is empty. Restore it, or write an empty pair of braces in it for the defaults.',
    '{path} 是空的。请恢复它，或在其中写入一对花括号以使用默认值。',
  ],
  notFolderName: [
    'This is not its folder\'s name. If the agent is a copy, set it to "{id}" and give it its own mention patterns.',
    '这与它的文件夹名称不一致。如果这个智能体是复制来的，请把它设为 "{id}"，并给它单独的提及模式。',
  ],
  agentGone: [
    'The agent "{id}" no longer exists. Put its folder back, or give the work to another agent.',
    '智能体 "{id}" 已不存在。请把它的文件夹放回去，或把工作交给另一个智能体。',
  ],
  modelFirst: ['Choose a model first, since the efforts depend on it.', '请先选择模型，因为思考强度取决于模型。'],
  effortUnsupported: [
    '{name} does not support "{effort}". Choose from: {efforts}.',
    '{name} 不支持 "{effort}"。可选：{efforts}。',
  ],
  noEfforts: [
    '{name} is not known to support any effort. If it does, list them for it in Provider settings.',
    '尚不知道 {name} 支持任何思考强度。如果它支持，请在“模型服务设置”中为它列出。',
  ],
  outsideFallback: [
    'An outside agent chooses its own models, so no other can take over. Set a fallback in that program instead.',
    '外部智能体自己选择模型，所以别的模型无法接手。请改在那个程序里设置备用模型。',
  ],
  patternTaken: [
    '"{pattern}" already mentions "{name}". Choose another pattern.',
    '"{pattern}" 已用于提及“{name}”。请换一个模式。',
  ],
});
