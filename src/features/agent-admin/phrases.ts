import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('agent-admin', {
  mayUseServers: [
    'It may use all tools of these MCP servers, once they are set up: {named}.',
    '这些 MCP 服务器设置好之后，它可以使用其全部工具：{named}。',
  ],
  noTool: ['Muster has no tool for {unknown}.', 'Muster 没有对应 {unknown} 的工具。'],
  partlyAllowed: [
    'The file allows only some uses of {approve}, so each call waits for your approval.',
    '文件只允许 {approve} 的部分用法，所以每次调用都会等待你批准。',
  ],
  modelNotConnected: [
    'The model "{model}" is not one that is connected here, so it uses the default model.',
    '模型 "{model}" 没有在这里连接，所以它使用默认模型。',
  ],
  alreadyImported: [
    '{path} has been imported already, as "{id}". To import it anew, delete that agent first.',
    '{path} 已经导入过，id 是 "{id}"。要重新导入，请先删除那个智能体。',
  ],
  otherId: ['Its id is "{id}", since "{name}" is {why}.', '它的 id 是 "{id}"，因为 "{name}" {why}。'],
  taken: ['taken', '已被占用'],
  notValid: ['not a valid one', '不是有效的 id'],
  descriptionCut: ['Its description is cut to {most} characters.', '它的描述被截短为 {most} 个字符。'],
  allTools: ['Its list of tools is empty, so it gets all of them.', '它的工具列表是空的，所以它获得全部工具。'],
  noSetting: ['Muster has no setting for {unused}.', 'Muster 没有对应 {unused} 的设置。'],
  isDefault: [
    '"{name}" is the default agent. Make another one the default first.',
    '“{name}”是默认智能体。请先把另一个设为默认。',
  ],
  isWorking: [
    '"{name}" is working. Wait for its tasks and chats, or stop them.',
    '“{name}”正在工作。请等它的任务和对话结束，或停止它们。',
  ],
  noInstructionFile: ['"{given}" is no instruction file. {suggestion}', '"{given}" 不是指令文件。{suggestion}'],
  readOnly: ['The file is marked read-only (mode {mode}).', '文件被标记为只读（权限 {mode}）。'],
  missing: ['{path} is missing. Create it first.', '{path} 不存在。请先创建它。'],
  tooLarge: ['{path} is over 4 MB. Edit it with another program.', '{path} 超过了 4 MB。请用其他程序编辑。'],
  notUtf8: ['{path} is not UTF-8 text. Save it as UTF-8.', '{path} 不是 UTF-8 文本。请另存为 UTF-8。'],
  cannotWrite: ['{path} cannot be written: {cause}', '无法写入 {path}：{cause}'],
  alreadyThere: ['{path} is already there. Open it instead.', '{path} 已经存在。请直接打开它。'],
  changedSinceOpened: [
    '{path} has changed since you opened it. Compare it with your text, and save again.',
    '{path} 在你打开之后被改动过。请与你的文本比较后再保存。',
  ],
});
