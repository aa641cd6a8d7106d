// What the board calls things.

import type { Landing, LandMode, MergeStyle } from '../../src/contract/landing.ts';
import type { DropRefusal, TaskCommand } from '../../src/contract/moves.ts';
import { type Caveat, type Check, type Concern, caveatText, concernText } from '../../src/contract/receipt.ts';
import type { CancelStrategy } from '../../src/contract/sub-agent.ts';
import type { Waiting } from '../../src/contract/task.ts';
import { isBehindAnother } from '../../src/contract/task.ts';
import { causeWords, priorityWords, ruleWords, statusWords, waitWords } from '../../src/contract/words.ts';
import { labelOf } from '../settings/setting.ts';
import { withRealCommands } from '../ui/hidden-checks.tsx';
import { inLanguage, shown, t } from '../ui/preferences.ts';

export const statusNames = inLanguage(statusWords);

export const priorityNames = inLanguage(priorityWords);

export const commandNames: Record<TaskCommand, string> = {
  specify: t('Specify', '细化'),
  start: t('Start', '启动'),
  block: t('Block', '阻塞'),
  unblock: t('Unblock', '解除阻塞'),
  cancel: t('Cancel', '取消任务'),
  retry: t('Retry', '重试'),
  archive: t('Archive', '归档'),
  restore: t('Restore', '恢复'),
};

export const strategyNames: Record<CancelStrategy, string> = {
  immediate: t('Cancel at once', '立即取消'),
  graceful: t('Cancel after this step', '本步骤结束后取消'),
  checkpoint: t('Stop at a checkpoint', '停在检查点'),
};

const waitNames = inLanguage(waitWords);

const causeNames = inLanguage(causeWords);

export const waitName = ({ reason, cause }: Pick<Waiting, 'reason' | 'cause'>) =>
  cause ? causeNames[cause] : waitNames[reason];

/** It ends with no help from a person, or another card already asks for that. */
export const isCalm = ({ until, cause }: Waiting) => !!until || isBehindAnother(cause);

export const changedTitle = t('Changed since you approved it', '在你批准之后又有改动');

export function undoneText(how: NonNullable<Landing['undone']>, target = t('its target', '目标分支')): string {
  return how === 'removed'
    ? t(`Removed from ${target}`, `已从 ${target} 移除`)
    : t(`Reverted on ${target}`, `已在 ${target} 上撤销`);
}

export const verifiedLabel = t('Demand evidence and an independent verifier', '要求提供完成证据，并经独立验证');
export const proveLabel = t('Demand a check that fails without the work', '要求有检查在缺少这份成果时失败');
export const concernsTitle = t('Review before landing', '合入前请审阅');

/** One a line. `checks` are those that a concern may name. */
export const concernNames = (concerns: Concern[], checks?: Check[]) =>
  withRealCommands(concerns.map((concern) => shown(concernText(concern))).join('\n'), checks);
/** The other kind has a check in its `path`. */
export const isAboutFile = ({ kind }: Concern) => kind !== 'fewer_tests';
export const caveatName = (caveat: Caveat) => shown(caveatText(caveat));

export const refusals: Record<DropRefusal, string> = {
  same_column: t('It is already here.', '它已经在这一列。'),
  only_checks_complete: t(
    'Only Muster completes a task, by running its checks.',
    '只有 Muster 运行检查并通过，任务才会完成。',
  ),
  needs_specifying: t('It is still a rough idea. Specify it first.', '它还只是个想法，请先细化。'),
  already_started: t(
    'A task that has started cannot go back. Block or cancel it instead.',
    '已启动的任务不能退回，可以阻塞或取消它。',
  ),
  waits_for_slot: t(
    'It runs as soon as a slot is free. Raise its priority to run it sooner.',
    '有空闲槽位时它会自动运行。提高优先级可以让它更早开始。',
  ),
  keeps_its_slot: t('It is running. Block it to stop it for now.', '它正在运行。如需暂停，请阻塞它。'),
  waits_for_answer: t(
    'Its agent waits for your answer. Open it to give that.',
    '智能体在等待你的答复，请打开任务作答。',
  ),
  waits_for_budget: t('Its budget is spent. Open it, and raise the limit.', '它的预算已用完。请打开任务并提高上限。'),
  waits_for_pick: t('It waits for you to pick one of its candidates.', '它在等待你选定一个候选者。'),
  goal_follows: t(
    'A goal is checked again when the work before it changes.',
    '前置任务的成果改变后，目标会自动重新检查。',
  ),
  not_started: t('It has not started, so there is nothing to stop.', '它还没有启动，无需停止。'),
  already_ended: t('It has already ended.', '它已经结束了。'),
  waits_for_parents: t(
    'It only waits for its parents. Complete them, or remove the links.',
    '它只是在等待前置任务。请先完成它们，或移除依赖。',
  ),
  archived: t('It is archived. Restore it first.', '它已归档，请先恢复。'),
};

export const ruleNames = inLanguage(ruleWords);

const actionNames = new Map(
  Object.entries({
    preparing: t('Preparing', '准备中'),
    install: t('Installing', '安装依赖'),
    setup: t('Setting up', '初始化'),
    hook: t('Hook', '钩子'),
    thinking: t('Thinking', '思考中'),
    compacting: t('Compacting', '压缩对话'),
    run: t('Run', '运行'),
    check: t('Check', '检查'),
    baseline: t('Check on the start commit', '在起始提交上检查'),
    proof: t('Check without this work', '在不含本次改动的代码上检查'),
    racing: t('Racing', '竞赛中'),
    verifying: t('Verifying', '验证中'),
    boarding: t('Waits to land together with', '等待一同合入'),
    landing: t('Landing', '合入中'),
    verdict: t('Verdict', '给出结论'),
    saving: t('Saving', '保存中'),
    read: t('Read', '读取'),
    write: t('Write', '写入'),
    edit: t('Edit', '编辑'),
    grep: t('Search', '搜索'),
    find: t('Find', '查找'),
    bash: t('Run', '运行'),
    attach: t('Attach', '添加附件'),
    finish: t('Hand in', '交付结果'),
    block: t('Block', '阻塞'),
    interactive_feedback: t('Ask', '提问'),
    send_message: t('Notify', '通知'),
    create_task: t('Create a task', '创建任务'),
    list_tasks: t('List tasks', '列出任务'),
    get_task: t('Look at task', '查看任务'),
    steer_task: t('Steer a task', '调整任务'),
    open_board: t('Open a board', '打开看板'),
    delegate: t('Delegate', '委派'),
    split: t('Split', '分裂'),
    sub_agents: t('Sub-agents', '子智能体'),
    reserving: t('Waits for budget that other calls hold', '等待其他调用释放预算'),
    waiting: t('Waits for its sub-agents', '等待子智能体'),
    tool: t('Tool', '工具'),
    web_fetch: t('Fetch', '抓取网页'),
    search_board: t('Search the board', '搜索看板'),
    remember: t('Propose a lesson', '提出经验'),
    web_search: t('Search the web', '搜索网页'),
    propose_task: t('Propose', '提出方案'),
    propose_plan: t('Propose', '提出方案'),
    list_agents: t('List agents', '列出智能体'),
  }),
);

/** For a tool, or for something that Muster itself does. */
export const actionName = (action: string) => actionNames.get(action) ?? action.replace(/^mcp__(.+?)__/, '$1: ');

const failureNames = new Map(
  Object.entries({
    budget_exhausted: t('Out of budget', '预算已用完'),
    checks_failed: t('Checks failed', '检查未通过'),
    command_failed: t('The command failed', '命令执行失败'),
    landing_failed: t('It could not land', '未能合入'),
    setup_failed: t('Setup failed', '初始化失败'),
    git_failed: t('git failed', 'Git 出错'),
    model_refused: t('The model refused', '模型拒绝了请求'),
    model_stalled: t('The model stalled', '模型无响应'),
    model_unavailable: t('The model was unavailable', '模型不可用'),
    no_progress: t('The agent was getting nowhere', '智能体没有进展'),
    worker_lost: t('The worker died', '工作进程已退出'),
  }),
);

export const failureName = (code: string) => failureNames.get(code) ?? t('Something went wrong', '出现错误');

export const landNames: Record<LandMode, string> = {
  review: t('When I have reviewed it', '由我审阅后合入'),
  auto: t('As soon as its checks pass', '检查通过后自动合入'),
  pr: t('Through a pull request', '通过拉取请求合入'),
};

export const autoDoesNotApply = t(
  'This does not apply here: on this board someone other than the author lands each task.',
  '此选项在这里不生效：这个看板要求每个任务由创建者以外的人合入。',
);

export const mergeLabel = labelOf('merge');

export const mergeNames: Record<MergeStyle, string> = {
  merge: t('Merge: a merge commit where one is needed', '合并：需要时生成合并提交'),
  squash: t('Squash: one commit for each task', '压缩：每个任务一个提交'),
  rebase: t('Rebase: no merge commits, and your own commits stay', '变基：没有合并提交，并保留你自己的提交'),
};
