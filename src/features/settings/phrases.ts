import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('settings', {
  tooSlow: ['{name} did not finish in {seconds} s.', '{name} 没有在 {seconds} 秒内完成。'],
  calledNoTool: [
    "{name} was asked to call a tool, and {what}. Choose a model that can call tools, or turn on the server's tool parser.",
    '{name} 被要求调用工具，却{what}。请选择能调用工具的模型，或打开服务器的工具解析器。',
  ],
  onlyWrote: ['only wrote "{said}"', '只写了“{said}”'],
  sentNothing: ['sent nothing', '什么也没发'],
  resultRefused: [
    'The model called a tool, but the request with its result failed. {cause}',
    '模型调用了工具，但带有工具结果的请求失败了。{cause}',
  ],
  needsAddress: ['Give its address, such as {example}.', '请填写它的地址，例如 {example}。'],
  nameTaken: [
    'There is already a provider "{name}". Choose another name, or change that one.',
    '已经有模型服务“{name}”了。请换一个名称，或直接修改它。',
  ],
  noProvider: ['There is no provider "{name}".', '没有模型服务“{name}”。'],
});
