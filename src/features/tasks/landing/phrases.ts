import { definePhrases } from '../../../contract/text.ts';

export const say = definePhrases('landing', {
  nothingApproved: [
    'No earlier work of "{title}" has been approved. Leave "view" out.',
    '“{title}”此前没有被批准过的成果。请去掉 "view"。',
  ],
  wouldOverwrite: [
    'Landing would overwrite your uncommitted {files} in {folder}. Commit, stash or move them, and it goes on.',
    '合入会覆盖你在 {folder} 中未提交的 {files}。提交、储藏（stash）或移走它们之后，合入会继续。',
  ],
  midOperation: [
    '{folder} is in the middle of {operation}. Finish or abort that, and the landing goes on.',
    '{folder} 正在进行{operation}。完成或中止它之后，合入会继续。',
  ],
  conflicts: ['It conflicts with {target} in {files}.', '它与 {target} 在 {files} 中有冲突。'],
  failsMerged: ['Merged with {target}, the work does not pass. {what}', '与 {target} 合并后，成果未通过检查。{what}'],
  failsOnTargetToo: [
    '{cause} It fails on {target} as well. Mend that, then let it try again.',
    '{cause}它在 {target} 上同样失败。请先修复，再让它重试。',
  ],
  causeIsOutside: [
    'The check `{command}` fails on the merge, and now on {target} too, where it has passed before. The cause is outside the repository, so it says nothing about the work. Clear that, then let it try again.',
    '检查 `{command}` 在合并结果上未通过，现在在 {target} 上也未通过，而它此前在那里是通过的。原因在仓库之外，与这份成果无关。请排除原因，再让它重试。',
  ],
  builtOn: ['is built on "{title}", which {why}', '基于“{title}”，而后者{why}'],
  wasUndone: ['It was {how} {target} after it landed.', '它合入之后，已从 {target} 上{how}。'],
  reverted: ['reverted on', '被还原'],
  removed: ['removed from', '被移除'],
  changedSinceApproval: ['It has changed since you approved it.', '它在你批准之后有变动。'],
  acceptedUnpassed: ['It was accepted without passing.', '它未通过检查就被接受了。'],
  goalUnmet: [
    'The goal of "{name}" is not met. Mend that, accept the goal\'s card, or land its tasks by name.',
    '“{name}”的目标尚未达成。请先解决，或接受目标的卡片，或逐个指定要合入的任务。',
  ],
  isArchived: ['is archived. Restore it first.', '已归档。请先恢复它。'],
  notCompleted: ['is {status}, and only a completed task can land.', '的状态是“{status}”，只有已完成的任务才能合入。'],
  workedInPlace: [
    "worked in the board's own folder, so it has nothing to land. Commit its changes there.",
    '是在看板自己的文件夹里工作的，所以没有可合入的内容。请在那里提交它的改动。',
  ],
  cannotLand: ['cannot land. {problem}', '无法合入。{problem}'],
  failsCheck: [
    'fails its check `{command}`, and nothing lands that does. Request changes, or take that check off the task.',
    '未通过检查 `{command}`，未通过检查的成果不能合入。请要求修改，或从任务中去掉这项检查。',
  ],
  needsReview: [
    'needs your review. {why} Look at #{number}, and then land that task by name.',
    '需要你审阅。{why}请查看 #{number}，然后单独指定它来合入。',
  ],
  notAsSeen: [
    '"{title}" {what} Look at its changes again, and then land it.',
    '“{title}”{what}请重新查看它的改动，再合入。',
  ],
  otherTarget: ['would now land on {now}, and not on {seen}.', '现在会合入 {now}，而不是 {seen}。'],
  otherCommit: ['is at {now} now, and not at {seen}.', '现在位于 {now}，而不是 {seen}。'],
  cannotRecheck: [
    'is {status}, and only a completed task can be checked again.',
    '的状态是“{status}”，只有已完成的任务才能重新检查。',
  ],
  justChanged: ['has just changed. Try again.', '刚刚有变动。请重试。'],
  boarding: ['It waits to land together with {tasks}.', '等待与 {tasks} 一同合入。'],
  behindConflict: [
    '{conflict} #{number} is resolving a conflict there, and this one goes back once that has landed. Unblock it to send it back now.',
    '{conflict}#{number} 正在解决那里的冲突，它合入之后，本任务再退回处理。解除阻塞可立即退回。',
  ],
  signerLocked: [
    'Your git signs commits, and its signer gave no signature. Unlock your key, and the landing goes on. {cause}',
    '你的 git 会为提交签名，但签名程序没有给出签名。解锁密钥之后，合入会继续。{cause}',
  ],
  revertConflicts: [
    'It was not reverted: later work on {target} has changed what #{number} did in {files}. Revert that work first, or undo it by hand.',
    '未能还原：{target} 上后来的工作改动了 #{number} 在 {files} 中所做的内容。请先还原那些工作，或手动撤销。',
  ],
  failsReverted: [
    'It was not reverted, since {target} would not pass without it. {what} Revert the work that needs it too, or change that check.',
    '未能还原，因为没有它，{target} 无法通过检查。{what}请把需要它的工作一并还原，或修改该检查。',
  ],
  notLanded: ['has no work on its target, so there is nothing to revert.', '在目标分支上没有成果，因此无可还原。'],
  landedElsewhere: [
    'landed on {landed}, and the target is {target} now. Make that branch the target again, or use git revert there.',
    '合入的是 {landed}，而现在的目标分支是 {target}。请把目标分支改回去，或在那里使用 git revert。',
  ],
  revertOnForge: [
    'landed through a pull request. Revert that where it was merged.',
    '是通过拉取请求合入的。请在合并它的地方还原。',
  ],
  noAgentToReopen: [
    'is a command, and has no agent to set to work again.',
    '是命令任务，没有可以重新开始工作的智能体。',
  ],
  isBusy: [
    'is {status}. Wait for that, or stop it, and then revert.',
    '的状态是“{status}”。请等它结束或停止它，再还原。',
  ],
  targetMoving: [
    '{target} gets new commits more often than the checks take, and only a tree that has passed them may land. It goes on by itself when {target} stays still. Or unblock it: that holds {target} for one run of the checks, and git refuses commits to it meanwhile.',
    '{target} 上的新提交比检查跑完一遍还要频繁，而只有通过检查的文件才能合入。等 {target} 不再变动，它会自行继续。也可以解除阻塞：这会在一轮检查期间锁定 {target}，其间 git 会拒绝向它提交。',
  ],
  messageRefused: [
    "The project's commit-msg hook refuses its commit message. Change that in its drawer or with `muster task message`, and try again.",
    '项目的 commit-msg 钩子拒绝了它的提交说明。请在任务详情中或用 `muster task message` 修改后重试。',
  ],
  isCandidate: [
    'is a candidate in a race. Pick it, and then land the task that it races for.',
    '是竞赛中的候选者。请先选定它，再合入它所参与竞赛的任务。',
  ],
  nothingReviewed: [
    'Nobody has asked for changes to "{title}" yet, so there is no review to compare with.',
    '还没有人对“{title}”提出修改意见，所以没有可比较的上次审阅。',
  ],
  needsSecondPerson: [
    'is your own, and on this board someone else must land it. Ask a colleague.',
    '是你自己创建的，而这个看板要求由别人合入。请找一位同事。',
  ],
  isGathered: [
    'is part of the pull request of #{number}. Merge that, or archive #{number} to land this task by itself.',
    '已包含在 #{number} 的拉取请求中。请合并它；若要单独合入本任务，请先归档 #{number}。',
  ],
});
