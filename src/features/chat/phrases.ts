import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('chat', {
  noGoal: ['This chat has no goal to clear.', '这个对话没有可清除的目标。'],
  midTurn: [
    'This chat is in the middle of a turn. Answer it or stop it first.',
    '这个对话正在进行一轮。请先回答或停止它。',
  ],
  goalUsage: [
    'After /goal, say what must be true, and put each command that must pass on a line that starts with "$ ". "/goal clear" drops the goal.',
    '在 /goal 后面写明必须成立的条件，并把每条必须通过的命令单独写在以 "$ " 开头的一行。"/goal clear" 会清除目标。',
  ],
  goalNeedsWebApp: [
    '"{name}" may not run commands unasked, so a goal with a command can be set only in the web app.',
    '“{name}”不能未经询问就运行命令，所以带命令的目标只能在网页应用中设置。',
  ],
  noChat: ['There is no chat "{id}".', '没有对话 "{id}"。'],
  tooManyHeld: [
    '{most} messages wait for this agent already. Write again once it has answered some.',
    '已有 {most} 条消息在等待这个智能体。请等它回答一些之后再发。',
  ],
  notInChat: [
    '"{id}" has no part in this chat. Mention it to bring it in.',
    '"{id}" 不在这个对话中。提及它即可让它加入。',
  ],
});
