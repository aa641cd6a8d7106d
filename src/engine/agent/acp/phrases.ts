import { definePhrases } from '../../../contract/text.ts';

export const say = definePhrases('acp', {
  saidNothing: [
    '{name} said nothing for {seconds} s (stall_timeout_seconds), and was stopped.',
    '{name} 在 {seconds} 秒内没有任何输出（stall_timeout_seconds），已被停止。',
  ],
  turnTooLong: [
    '{name} took more than {seconds} s for one turn ("timeout_seconds" in its "acp"), and was stopped.',
    '{name} 的一轮超过了 {seconds} 秒（其 "acp" 中的 "timeout_seconds"），已被停止。',
  ],
  rateLimited: ['{name} is rate-limited: {said}', '{name} 正被限流：{said}'],
  overloaded: ['{name} is overloaded: {said}', '{name} 已过载：{said}'],
  signInOrName: ['{signIn}, or name its key\'s variable under "env".', '{signIn}，或在 "env" 下写出其密钥的变量名。'],
  notPassedOn: [' Its "env" does not pass on {unnamed} yet.', '它的 "env" 还没有传递 {unnamed}。'],
  signInOrSet: [
    '{signIn}, or start Muster with {key} set.{naming}',
    '{signIn}，或在设置了 {key} 的环境中启动 Muster。{naming}',
  ],
  noBalance: [
    'The balance behind {name} is used up ({said}). Add credit or raise the limit there, then unblock the task.',
    '{name} 所用账户的余额已用完（{said}）。请在那里充值或提高上限，然后解除任务的阻塞。',
  ],
  noAnswer: ['{name} got no answer from its model: {said}', '{name} 没有得到其模型的回答：{said}'],
  cannotReach: [
    '{name} cannot reach its model ({said}). Check the network, and its address.',
    '{name} 无法连接它的模型（{said}）。请检查网络和它的地址。',
  ],
  notLoggedIn: [
    '{name} is not logged in ({said}). {advice} Then unblock the task.',
    '{name} 尚未登录（{said}）。{advice}然后解除任务的阻塞。',
  ],
  cannotUseModel: [
    '{name} cannot use its model ({said}). Choose another in its own settings.',
    '{name} 无法使用它的模型（{said}）。请在它自己的设置中另选一个。',
  ],
  contextOverflow: [
    'The conversation no longer fits the model of {name}: {said}',
    '对话已超出 {name} 的模型的容量：{said}',
  ],
  refused: ['The model of {name} refused a request: {said}', '{name} 的模型拒绝了一个请求：{said}'],
  failed: ['{name} failed: {said}', '{name} 失败：{said}'],
  installOnNode: ['{install} (on Node {node} or later)', '{install}（需要 Node {node} 或更高版本）'],
  tooOld: [
    '{command} {version} is too old. It is what npm picks on a Node before {node}. Switch to Node {node} or later, and run: {install}',
    '{command} {version} 太旧。在低于 {node} 的 Node 上，npm 会选中这个版本。请切换到 Node {node} 或更高版本，然后运行：{install}',
  ],
  installWith: ['Install it with: {command}', '安装方法：{command}'],
  installOrPath: ['Install it, or give its full path under "acp".', '请安装它，或在 "acp" 下给出它的完整路径。'],
  notFound: ['The program "{command}" was not found. {remedy}', '找不到程序 "{command}"。{remedy}'],
  needsNetwork: [
    '{program} must reach its model, and config.json turns the network off. Turn it on, or use another agent.',
    '{program} 必须连接它的模型，但 config.json 关闭了网络。请打开网络，或换一个智能体。',
  ],
  didNotStart: ['{name} did not start. {why}', '{name} 未能启动。{why}'],
  checkCommand: ['Check its "command" and "args". {how}', '请检查它的 "command" 和 "args"。{how}'],
  noHandshake: [
    'It did not answer in {seconds} s. Check that its "args" make it speak ACP.',
    '它在 {seconds} 秒内没有响应。请确认它的 "args" 能让它使用 ACP。',
  ],
  otherProtocol: [
    '{program} speaks version {theirs} of ACP, and Muster version {ours}. Upgrade the older of the two.',
    '{program} 使用第 {theirs} 版 ACP，Muster 使用第 {ours} 版。请升级较旧的一方。',
  ],
  noMode: ['{program} has no mode "{modeId}". {suggestion}', '{program} 没有模式 "{modeId}"。{suggestion}'],
  removeMode: ['Remove "mode" from its "acp".', '请从它的 "acp" 中删除 "mode"。'],
  lacksNeededMode: [
    'This version of {program} has no mode "{modeId}", which Muster needs. Upgrade it, or choose a "mode" in its "acp": {known}.',
    '这个版本的 {program} 没有 Muster 所需的模式 "{modeId}"。请升级它，或在它的 "acp" 中选择一个 "mode"：{known}。',
  ],
  usedUnasked: [
    '{program} used {tool} without asking ({detail}), so "{limit}" cannot hold, and it was stopped. What it did is in the workspace. Have it ask, in its "mode" or its own settings, or change "{limit}". Then unblock the task.',
    '{program} 未经询问就使用了 {tool}（{detail}），"{limit}" 因此无法生效，它已被停止。它所做的改动在工作区里。请在它的 "mode" 或它自己的设置中让它先询问，或修改 "{limit}"，然后解除任务的阻塞。',
  ],
  claudeOnMac: [
    'On macOS its login is in the Keychain, which the sandbox hides. Run "claude setup-token" and start Muster with CLAUDE_CODE_OAUTH_TOKEN set to the token',
    '在 macOS 上，它的登录信息存放在钥匙串里，而沙箱会隐藏钥匙串。请运行 "claude setup-token"，把令牌设为 CLAUDE_CODE_OAUTH_TOKEN 后启动 Muster',
  ],
  claudeSignIn: ['Run "claude" in a terminal and log in', '请在终端运行 "claude" 并登录'],
  badCodexConfig: [
    'CODEX_CONFIG must be a JSON object ({cause}). Mend or unset it.',
    'CODEX_CONFIG 必须是 JSON 对象（{cause}）。请修正或取消这个变量。',
  ],
  codexSignIn: [
    'Run "codex login" in a terminal, with cli_auth_credentials_store left at "file"',
    '请在终端运行 "codex login"，并让 cli_auth_credentials_store 保持为 "file"',
  ],
  geminiSignIn: ['Run "gemini" in a terminal and log in', '请在终端运行 "gemini" 并登录'],
  signIn: [
    'Log in with it, and name its folder under "login" in its "acp"',
    '请先用它登录，并在它的 "acp" 的 "login" 下写出它的文件夹',
  ],
  opencodeSignIn: ['Run "opencode auth login" in a terminal', '请在终端运行 "opencode auth login"'],
  modeNeverAsks: [
    'In the mode "{mode}" {name} does not ask, so "tools" and "approve" cannot hold. Remove "mode" from its "acp".',
    '在模式 "{mode}" 下 {name} 不会询问，"tools" 和 "approve" 因此无法生效。请从它的 "acp" 中删除 "mode"。',
  ],
  cannotApproveReading: [
    '{name} reads files without asking, so "approve" cannot hold for {watched}. Take it off that list, or use another agent.',
    '{name} 读取文件时不会询问，"approve" 因此对 {watched} 无法生效。请把它从该列表中去掉，或换一个智能体。',
  ],
  cannotForbidReading: [
    '{name} reads files without asking, so "tools" cannot leave out read. Add it, or use another agent.',
    '{name} 读取文件时不会询问，"tools" 因此不能不含 read。请加上它，或换一个智能体。',
  ],
  endedMidTurn: ['{name} ended in the middle of its turn. {how}', '{name} 在一轮进行到一半时退出了。{how}'],
  declined: [
    '{name} declined to go on. Reword the task, or choose another agent.',
    '{name} 拒绝继续。请改写任务，或换一个智能体。',
  ],
});
