import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('approvals', {
  alreadyApproved: ['It was already approved', '它已经被批准过了'],
  alreadyRejected: ['It was already rejected', '它已经被拒绝过了'],
  noApproval: ['There is no approval "{id}".', '没有批准请求 "{id}"。'],
  isMessage: [
    'This is a message, which waits for no answer. Dismiss it, or reply with a comment.',
    '这是一条消息，并不等待回答。可以把它关闭，或用评论回复。',
  ],
  withdrawn: [
    'Its task or chat was stopped or changed, so it is no longer asked',
    '它所属的任务或对话已停止或已改变，所以不再询问',
  ],
  notPending: ['{why}. To say something to the agent, send a comment.', '{why}。要对智能体说些什么，请发送评论。'],
  needsAnswer: [
    'An agent waits for the answer to this. Accept or reject it.',
    '有智能体在等待这个回答。请接受或拒绝。',
  ],
});
