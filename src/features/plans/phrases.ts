import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('plans', {
  isArchived: ['is archived. Restore it first.', '已归档。请先恢复它。'],
  isGoal: ['is a goal, which does no work.', '是目标，目标本身不做工作。'],
  isLanding: ['is being landed. Wait for that.', '正在合入。请等它结束。'],
  otherBoard: [
    '"{title}" is on another board, or in this very plan. Name another task.',
    '“{title}”在另一个看板上，或者就在这个计划里。请指定别的任务。',
  ],
  boardPaused: [
    'The board "{name}" is paused, so nothing runs. Resume it in the web app, or with: muster board set --no-paused',
    '看板“{name}”已暂停，所以不会运行任何任务。请在网页应用中恢复，或运行：muster board set --no-paused',
  ],
  fallbackUnusable: ['The fallback {name} could not take over. {problem}', '备用模型 {name} 将无法接手。{problem}'],
  interrupted: [
    'The plan "{name}" was interrupted. Run it again, or unblock this task, to go on.',
    '计划“{name}”被中断了。要继续，请再次运行它，或解除这个任务的阻塞。',
  ],
  editedButCompleted: [
    '"{key}" has been edited, but it is completed and stays so. To do it over, give it a new key or start the plan anew.',
    '"{key}" 已被修改，但它已经完成，会保持完成状态。要重做，请给它换一个键，或重新开始计划。',
  ],
  dropped: ['"{key}" is no longer in the plan, and was archived unfinished.', '"{key}" 已不在计划中，未完成即被归档。'],
  keepsTarget: [
    'This plan was started from {earlier} and goes on from there, although {current} is checked out now.',
    '这个计划始于 {earlier}，会继续以它为基础，尽管现在检出的是 {current}。',
  ],
  resumesOtherFile: [
    'This resumes the plan "{name}", last run from {file}. If it is another plan, give it its own "name".',
    '这会继续计划“{name}”，它上次是从 {file} 运行的。如果这是另一个计划，请给它单独的 "name"。',
  ],
  branchChanged: [
    '{branch} has {how}. The checked result of "{key}", which later tasks start from, is still {commit}.',
    '{branch} 已{how}。“{key}”经过检查的成果仍是 {commit}，后续任务从它开始。',
  ],
  moved: ['moved', '移动'],
  deleted: ['been deleted', '被删除'],
  goalTitle: ['Goal of {plan}', '{plan} 的目标'],
});
