import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('tasks', {
  cannotStart: ['"{title}" cannot start. {problem}', '“{title}”无法启动。{problem}'],
  noOtherBranch: [
    'This board has no git repository of yours, so it has no other branch.',
    '这个看板没有你的 git 仓库，所以没有别的分支。',
  ],
  noBranch: ['There is no branch "{target}". {suggestion}', '没有分支 "{target}"。{suggestion}'],
  either: ['{others} or {last}', '{others}或{last}'],
  isArchived: ['is archived. Restore it first.', '已归档。请先恢复它。'],
  isIdea: [
    'is still an idea in triage. Specify it first, or archive it.',
    '还只是待梳理的想法。请先细化它，或将它归档。',
  ],
  wrongStatus: [
    'is {status}, and "{command}" applies only to a task whose status is {sources}.',
    '的状态是“{status}”，而 "{command}" 只适用于状态为{sources}的任务。',
  ],
  waitsForParents: [
    'is only waiting for its parents. Complete them, or remove the links.',
    '只是在等待前置任务。请完成它们，或删除依赖。',
  ],
  needsText: [
    'is completed. To reopen it, say in "text" what should change.',
    '已经完成。要重新打开它，请在 "text" 中说明要改什么。',
  ],
  blockedByPerson: ['Blocked by a person.', '被人工阻塞。'],
  notOnBoard: ['This board has no task "{id}".', '这个看板没有任务 "{id}"。'],
  noCheckpoint: [
    '"{title}" is not at work, so it has no checkpoint. Block or cancel it instead.',
    '“{title}”没有在工作，所以没有检查点。请改为阻塞或取消它。',
  ],
  noBoard: ['There is no board "{boardId}".', '没有看板 "{boardId}"。'],
  minutes: ['{count} {count:minute|minutes}', '{count} 分钟'],
  hours: ['{count} {count:hour|hours}', '{count} 小时'],
  days: ['{count} {count:day|days}', '{count} 天'],
  lastAttemptFailed: ['Its last attempt has failed.', '它最近一次尝试失败了。'],
  attemptsFailed: ['Its last {count} attempts have all failed.', '它最近 {count} 次尝试都失败了。'],
  blockedOnce: ['It has been blocked and unblocked once.', '它被阻塞又解除过一次。'],
  blockCycles: ['It has been blocked and unblocked {count} times.', '它被阻塞又解除了 {count} 次。'],
  archive: ['Archive', '归档'],
  underAMinute: ['less than a minute', '不到一分钟'],
  wasArchived: ['was archived unfinished', '未完成即被归档'],
  failed: ['failed', '失败了'],
  wasCancelled: ['was cancelled', '已被取消'],
  deadParent: [
    'It cannot start, because its parent "{title}" {happened}.',
    '它无法开始，因为它的前置任务“{title}”{happened}。',
  ],
  retryParent: ['Retry the parent', '重试前置任务'],
  dropLink: ['Drop the link', '删除依赖'],
  strandedInTriage: [
    'This idea has been in triage for {time}, and nothing works on it until it is specified.',
    '这个想法已在待梳理中停留 {time}，细化之前不会有人处理。',
  ],
  specify: ['Specify', '细化'],
  strandedInReady: [
    'It has been ready for {time}, and no worker has claimed it.',
    '它已就绪 {time}，还没有工作进程领取。',
  ],
  seeDispatcher: ["See the dispatcher's state", '查看调度器状态'],
  unblock: ['Unblock', '解除阻塞'],
  stuckInBlocked: ['It has been blocked for {time}.', '它已被阻塞 {time}。'],
  comment: ['Comment', '评论'],
  answer: ['Answer', '答复'],
  raiseLimit: ['Raise the limit', '提高上限'],
  badCommentId: [
    "A comment's id is up to 64 letters, digits, hyphens and underscores.",
    '评论的 id 最多由 64 个字母、数字、连字符和下划线组成。',
  ],
  tooManyComments: [
    'A task keeps at most {most} unsent comments. Send or discard some.',
    '一个任务最多保留 {most} 条未发送的评论。请先发送或放弃一些。',
  ],
  editAndRetry: ['Edit the description and retry', '修改描述并重试'],
  reviewReasons: ['Review the reasons', '查看原因'],
  metadataTooLarge: [
    'This can be at most {most} characters of JSON. Keep the data in a file.',
    '此项最多 {most} 个字符的 JSON。请把数据放在文件里。',
  ],
  notFinished: [
    '"{title}" is {status}. Its result and metadata can be edited once it is completed, failed or cancelled.',
    '“{title}”的状态是“{status}”。它完成、失败或取消之后，才能编辑其结果和元数据。',
  ],
  staleVersion: [
    '"{title}" has changed since version {version}. Read it again, and send your changes with version {current}.',
    '“{title}”在版本 {version} 之后有过改动。请重新读取，并带上版本 {current} 提交你的改动。',
  ],
  goalDoesNoWork: [
    'A goal does no work, so it has no command, agent or model. Change its "checks" or its "verifier".',
    '目标本身不做工作，所以没有命令、智能体或模型。请修改它的 "checks" 或 "verifier"。',
  ],
  otherBoard: [
    '"{title}" is on another board. A task can depend only on its own board\'s tasks.',
    '“{title}”在另一个看板上。任务只能依赖同一看板上的任务。',
  ],
  parentsAreFixed: [
    '"{title}" is completed, and its parents are part of how it was made. Request changes on it first.',
    '“{title}”已经完成，前置任务是其成果的一部分。请先对它要求修改。',
  ],
  cycle: [
    'These tasks would wait for each other in a cycle: {path}. Remove one of the other links first.',
    '这些任务会互相等待，形成环：{path}。请先删除其他某条依赖。',
  ],
  commandFailed: ['The command `{command}` {ending}.', '命令 `{command}` {ending}。'],
  commandCannotResolve: [
    'A command cannot resolve that: put an agent task between it and its parents.',
    '命令无法解决冲突：请在它和前置任务之间加一个智能体任务。',
  ],
  goalCannotResolve: [
    'Land the tasks, which hands the conflict to their agents, or make one come after the other.',
    '请合入这些任务，冲突会交给它们的智能体处理；或者让其中一个排在另一个之后。',
  ],
  noPlan: ['There is no plan "{id}".', '没有计划 "{id}"。'],
  folderElsewhere: [
    "Its folder is on another machine. Ask that machine's server.",
    '它的文件夹在另一台机器上。请向那台机器的服务器提出。',
  ],
  filesInHome: [
    'This board keeps its files in the home. Make a new board for that folder.',
    '这个看板把文件保存在主目录里。请为那个文件夹新建一个看板。',
  ],
  otherProject: [
    "{folder} is not this board's project: it lacks the work of its tasks. Give the folder that was moved, or make a new board.",
    '{folder} 不是这个看板的项目：其中没有它的任务的成果。请给出被移动的那个文件夹，或新建一个看板。',
  ],
  notFailedOnChecks: [
    'has not failed on its checks, and only such work can be accepted.',
    '不是因检查而失败的，只有这样的成果才能被接受。',
  ],
  recordsExpired: [
    'failed so long ago that its run records have expired. Retry it: its files are kept.',
    '失败已久，运行记录已经过期。请重试：它的文件仍然保留着。',
  ],
  holdsMarkers: ['still holds conflict markers. Retry it.', '仍含有冲突标记。请重试。'],
  submoduleEdits: [
    'has edits inside a submodule, which its commit lacks. Undo or move them, and retry it.',
    '在子模块内有改动，而它的提交不含这些改动。请撤销或移走它们，然后重试。',
  ],
  waitsForParent: ['waits for a parent. Retry it, or remove the link.', '在等待前置任务。请重试，或删除依赖。'],
  isUpToDate: [
    "has no result that is behind its parents', so there is nothing to bring up to date.",
    '没有落后于前置任务的成果，所以无需更新。',
  ],
  noPlanNamed: ['"{board}" has no plan "{name}". {suggestion}', '“{board}”没有计划 "{name}"。{suggestion}'],
  noTask: ['There is no task "{id}".', '没有任务 "{id}"。'],
  waitsFor: ['Waits for {parents}.', '等待 {parents}。'],
  onLine: ['On {path}, line {line}:', '关于 {path} 第 {line} 行：'],
  onOldLine: ['On {path}, line {line} as it was before the change:', '关于 {path} 改动前的第 {line} 行：'],
  notCheckedYet: ['`{command}` has not been checked on this commit.', '`{command}` 还没有在这个提交上检查过。'],
  noFilesYet: ['The task has no files yet. It gets them when it starts.', '任务还没有文件。它开始之后才会有。'],
  noMessageToEdit: [
    '"{title}" has no finished work that has yet to land, so it has no commit message to change.',
    '“{title}”没有已完成且尚未合入的成果，因此没有可修改的提交说明。',
  ],
  cannotOwn: [
    '"{name}" cannot own it. Choose a member or an admin who has this board.',
    '"{name}" 不能担任负责人。请选择能使用这个看板的成员或管理员。',
  ],
  inPlaceNeedsAdmin: [
    'Only an admin can set or change work in the project\'s own folder. Leave out "worktree: false", or ask one.',
    '只有管理员能设置或修改在项目文件夹中直接进行的工作。请去掉 "worktree: false"，或联系管理员。',
  ],
  copyNeedsAdmin: [
    'Only an admin can bring ignored files into a workspace. Ask one to add them to the board\'s "copy".',
    '只有管理员能把被忽略的文件带入工作区。请让管理员把它们加入看板的 "copy"。',
  ],
  checkFilesNeedAdmin: [
    'Only an admin can give a check files from the project\'s folder. Give each file\'s text in "files" instead.',
    '只有管理员能让检查使用项目文件夹中的文件。请改为在 "files" 中直接给出文件内容。',
  ],
  setupNeedsAdmin: [
    'The set-up of this board gets secrets, so only an admin can replace it. Leave out "install" and "setup".',
    '这个看板的准备命令会拿到密钥，因此只有管理员能替换它。请去掉 "install" 和 "setup"。',
  ],
  commentIdTaken: ["Someone else's comment has that id. Choose another.", '别人的评论已使用该 id。请换一个。'],
});
