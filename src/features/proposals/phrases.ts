import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('proposals', {
  noTask: ['This board has no task "{id}".', '这个看板没有任务 "{id}"。'],
  noProposal: ['There is no proposal "{id}".', '没有方案 "{id}"。'],
  notFailed: ['Only a proposal that has failed or was stopped can be tried again.', '只有失败或已停止的方案才能重试。'],
  noPlan: ['This proposal has no plan to start.', '这个方案没有可启动的计划。'],
  alreadyStarted: [
    'This proposal has been started already. Change its tasks on the board.',
    '这个方案已经启动。请在看板上修改它的任务。',
  ],
  wasDismissed: [
    'This proposal was discarded, or a newer one has replaced it. Start that one, or ask for another.',
    '这个方案已被放弃，或已被新方案取代。请启动新方案，或再要一个。',
  ],
});
