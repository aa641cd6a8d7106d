import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('mcp', {
  networkOff: ['config.json turns the network off.', 'config.json 关闭了网络。'],
  badUrl: ['Its "url" must start with http:// or https://.', '它的 "url" 必须以 http:// 或 https:// 开头。'],
  noAnswer: ['It did not answer in {seconds} s.', '它在 {seconds} 秒内没有响应。'],
  needsVariable: [
    'It needs the variable {name}. Set that in the environment that starts Muster.',
    '它需要变量 {name}。请在启动 Muster 的环境中设置。',
  ],
  cannotFill: [
    'Muster cannot fill in {whole}. Write {example} instead.',
    'Muster 无法填入 {whole}。请改写成 {example} 的形式。',
  ],
  requiredIsDown: [
    'It requires the MCP server "{name}", which is not available. {why}',
    '它需要 MCP 服务器 "{name}"，但该服务器不可用。{why}',
  ],
  disabled: ['It is marked "disabled".', '它被标记为 "disabled"。'],
  notAccepted: [
    'It comes from the repository, and you have not accepted it as it is now. Do that under Settings → MCP servers, or with "muster mcp accept".',
    '它来自仓库，而你还没有接受它现在的内容。请在“设置 → MCP 服务器”中接受，或使用 "muster mcp accept"。',
  ],
  noServer: ['There is no MCP server "{name}". {hint}', '没有 MCP 服务器 "{name}"。{hint}'],
  addOrDrop: ['Add it in Settings, or stop requiring it.', '请在“设置”中添加它，或不再要求它。'],
  needsNoAccepting: ['"{name}" is the home\'s, and needs no accepting.', '"{name}" 属于主目录，无需接受。'],
  changed: ['{path} has changed. Look at "{name}" again.', '{path} 已有改动。请重新查看 "{name}"。'],
});
