import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('delegation', {
  noSubAgent: ['There is no sub-agent "{id}".', '没有子智能体 "{id}"。'],
  alreadyEnded: ['"{key}" has already ended.', '“{key}”已经结束了。'],
  notEnded: [
    '"{key}" has not ended. Answer what it waits for, or cancel it first.',
    '“{key}”还没有结束。请先回答它在等的问题，或取消它。',
  ],
  parentIncomplete: [
    '"{key}" comes after "{parent}", which did not complete. Resume that one.',
    '“{key}”排在“{parent}”之后，而后者没有完成。请恢复后者。',
  ],
  needsText: [
    '"{key}" has completed. Say in "text" what else it should do.',
    '“{key}”已经完成。请在 "text" 中说明它还要做什么。',
  ],
  nobodyWaits: [
    'Nobody waits for the result of "{key}" any more. Retry {owner}, whose agent can resume it.',
    '已经没有谁在等“{key}”的结果了。请重试{owner}，那里的智能体可以恢复它。',
  ],
  subAgentAbove: ['the sub-agent above it', '它的上级子智能体'],
  itsTask: ['its task', '它所属的任务'],
});
