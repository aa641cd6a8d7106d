import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('backup', {
  cutShort: ['it is cut short', '它被截断了'],
  notWhole: [
    '{path} is not a whole export ({cause}). Give a file that "muster export" wrote.',
    '{path} 不是完整的导出文件（{cause}）。请给出由 "muster export" 写出的文件。',
  ],
  repositoryElsewhere: [
    'The repository of "{name}" is on another server, and is not in the export.',
    '“{name}”的仓库在另一台服务器上，没有包含在导出文件中。',
  ],
  isRunning: ['It is running.', '它正在运行。'],
  filesMayLack: [
    'The unfinished files of #{number} "{title}" may be missing. {cause}',
    '#{number}“{title}”未完成的文件可能缺失。{cause}',
  ],
  partOf: ['a part of "{key}"', '"{key}" 的一部分'],
  leftOut: [
    '{path}: {name} is left out of the export. In another home, enter it again.',
    '{path}：{name} 没有包含在导出文件中。在另一个主目录里请重新输入。',
  ],
  alreadyThere: ['{path} is already there. Give the name of a new file.', '{path} 已经存在。请给出一个新的文件名。'],
  notWritten: ['{path} was not written: {cause}', '{path} 未能写入：{cause}'],
  noExport: [
    '{path} is no export, or one from a newer version of Muster. Upgrade Muster to read it.',
    '{path} 不是导出文件，或者来自更新版本的 Muster。请升级 Muster 后再读取。',
  ],
  strangeFile: [
    '{archive} names the file {path}, which no export holds.',
    '{archive} 中列有文件 {path}，而导出文件不应包含它。',
  ],
  ownIsKept: ['This home has a {path} of its own, which is kept.', '这个主目录有自己的 {path}，已予保留。'],
  replaced: ['The {path} that was here is now in {folder}.', '原来这里的 {path} 现在位于 {folder}。'],
  notEmpty: [
    'This database already has {table}, and an import merges nothing. Set MUSTER_HOME to a new folder, or MUSTER_DATABASE_URL to a new database.',
    '这个数据库里已经有 {table}，而导入不做合并。请把 MUSTER_HOME 设为新的文件夹，或把 MUSTER_DATABASE_URL 设为新的数据库。',
  ],
  newerExport: [
    '{path} is from a newer version of Muster ({version}). Upgrade Muster to read it.',
    '{path} 来自更新版本的 Muster（{version}）。请升级 Muster 后再读取。',
  ],
  needsProject: [
    'The board "{name}" needs its project at {folder}. Copy it there with its .git, which holds the tasks\' work.',
    '看板“{name}”需要它的项目位于 {folder}。请连同 .git 一起复制过去，任务的成果都在其中。',
  ],
  onlyInFolder: [
    'The files of "{title}" are in their folder only. {cause}',
    '“{title}”的文件只存在于它的文件夹里。{cause}',
  ],
  noDatabase: ["{path} is no database of Muster's.", '{path} 不是 Muster 的数据库。'],
  damaged: ['{path} is damaged: {cause}.', '{path} 已损坏：{cause}。'],
  noFile: ['There is no file {name}.', '没有文件 {name}。'],
  seeCopies: [
    '{problem} "muster restore --list" shows the copies, and an export is read by "muster import".',
    '{problem}"muster restore --list" 会列出副本；导出文件请用 "muster import" 读取。',
  ],
  passedOver: ['{problem} It was passed over.', '{problem}已跳过它。'],
  noSoundCopy: [
    'There is no sound copy in {backups}. Name a file of your own, or start anew with --empty.',
    '{backups} 中没有完好的副本。请指定你自己的文件，或用 --empty 从头开始。',
  ],
  nothingWrong: [
    'Nothing is wrong with {databaseFile}. To go back all the same, name one of the copies that "muster restore --list" shows.',
    '{databaseFile} 没有问题。如果仍要回退，请指定 "muster restore --list" 列出的某个副本。',
  ],
});
