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
  nameTaken: [
    'There is already a server "{name}". Choose another name, or change that one.',
    '已经有服务器 "{name}" 了。请换一个名称，或直接修改它。',
  ],
  hiddenByNamesake: [
    '"{name}" in {path} is not used, since {other} has a server of that name. Rename or remove one of them.',
    '{path} 中的 "{name}" 没有被使用，因为 {other} 中有同名的服务器。请重命名或移除其中一个。',
  ],
  unknownSecret: [
    'Muster cannot tell which hidden value "{key}" stands for. Type the whole value, or rename one at a time and save.',
    '无法确定 "{key}" 对应哪个隐藏的值。请填写完整的值，或每次只重命名一个并保存。',
  ],
  needsShell: [
    'No shell runs its command. Give variables apart from it, or write it as: sh -c "…"',
    '它的命令不经过 shell 运行。请单独填写环境变量，或写成：sh -c "…"',
  ],
  onlyInCheckout: [
    "{word} is in your folder, but not in a task's copy. Commit it, make it in the board's setup, or give its full path.",
    '{word} 在你的文件夹里，但不在任务的副本中。请提交它、在看板的初始化命令中生成它，或填写完整路径。',
  ],
  addOrDrop: ['Add it in Settings, or stop requiring it.', '请在“设置”中添加它，或不再要求它。'],
  needsNoAccepting: ['"{name}" is the home\'s, and needs no accepting.', '"{name}" 属于主目录，无需接受。'],
  changed: ['{path} has changed. Look at "{name}" again.', '{path} 已有改动。请重新查看 "{name}"。'],
});
