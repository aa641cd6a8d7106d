import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('telegram', {
  noToken: [
    'It has no token. Save one in Settings, or name its variable as "token_env".',
    '它没有令牌。请在“设置”中保存一个，或在 "token_env" 中写出它的变量名。',
  ],
  notAllowed: ['You are not among the allowed senders.', '你不在允许的发送者之列。'],
  rejected: ['Rejected.', '已拒绝。'],
  accepted: ['Accepted.', '已接受。'],
  sayWhat: ['Say what you want after the mention.', '请在提及之后写明你想要什么。'],
  onlyText: ['Only text can be read here.', '这里只能读取文本。'],
  connected: [
    'You are connected to Muster. Write to talk to its default agent, or mention another.',
    '你已连接到 Muster。直接发消息即可与默认智能体对话，也可以提及另一个智能体。',
  ],
  noLongerAsked: ['That is no longer asked: it was {status}.', '这个问题已不再询问，它的状态是 {status}。'],
  noted: ['Noted. Now press Accept or Reject.', '已记下。现在请按“接受”或“拒绝”。'],
  replyToAnswer: ['Reply to this message to answer.', '回复这条消息即可作答。'],
  replyToNote: ['Reply to this message to add a note.', '回复这条消息可以添加备注。'],
  accept: ['Accept', '接受'],
  reject: ['Reject', '拒绝'],
  decline: ['Decline', '不回答'],
  noAnswer: ['There is no answer. {cause}', '没有得到回答。{cause}'],
  answerWaits: ['The answer has to wait. {cause}', '回答需要等一等。{cause}'],
  manyWaiting: ['Many messages are waiting.', '有很多消息在排队。'],
  checkToken: ['Check the token.', '请检查令牌。'],
  writeFirst: ['The person must first write to the bot.', '对方必须先给机器人发一条消息。'],
  botInUse: ['Another program, or a webhook, uses this bot.', '另一个程序或 webhook 正在使用这个机器人。'],
});
