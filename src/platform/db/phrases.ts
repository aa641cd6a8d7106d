import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('db', {
  littleDisk: ['too little of the disk is free', '磁盘剩余空间太少'],
  dailyCopy: ['Its daily copy', '它的每日副本'],
  upgradeCopy: ['It needs an upgrade, and the copy that comes first', '它需要升级，而升级前要做的副本'],
  copyFailed: [
    '{databaseFile} is unharmed. {which} could not be written to {backups} ({cause}). Make room there, or mend that folder.',
    '{databaseFile} 完好无损。{which}无法写入 {backups}（{cause}）。请在那里腾出空间，或修复那个文件夹。',
  ],
  restoreCopy: ['"muster restore" goes back to the copy of {time}', '"muster restore" 会回到 {time} 的副本'],
  noCopy: [
    'There is no copy in {backups}. "muster restore <file>" takes one of your own, and "muster restore --empty" starts anew',
    '{backups} 中没有副本。"muster restore <file>" 可以使用你自己的副本，"muster restore --empty" 则从头开始',
  ],
  unusable: [
    "{databaseFile} {problem}\n{remedy}. No branch and no task's file is deleted.",
    '{databaseFile} {problem}\n{remedy}。任何分支和任务的文件都不会被删除。',
  ],
  isDamaged: ['is damaged: {cause}.', '已损坏：{cause}。'],
  isNoFile: ['is no file.', '不是文件。'],
  cutShort: ['it is cut short', '它被截断了'],
  isEmpty: ['is damaged: it is cut to 0 bytes.', '已损坏：它被截成了 0 字节。'],
  isMissing: [
    'is missing. If you moved it, put it back; if this home is on PostgreSQL, set MUSTER_DATABASE_URL.',
    '不见了。如果你移动过它，请放回原处；如果这个主目录使用 PostgreSQL，请设置 MUSTER_DATABASE_URL。',
  ],
  rowOverwritten: ['a row of its table {table} is overwritten', '它的表 {table} 中有一行被覆盖'],
  noTables: ['it has none of the tables of Muster', '其中没有 Muster 的任何表'],
  newerDatabase: [
    'This database was written by a newer version of Muster (migration {migration}). Upgrade Muster to open it.',
    '这个数据库由更新版本的 Muster 写入（迁移 {migration}）。请升级 Muster 后再打开。',
  ],
  postgresLost: ['The connection to PostgreSQL was lost: {cause}', '与 PostgreSQL 的连接已断开：{cause}'],
  checkDatabaseUrl: [
    '{why} Check MUSTER_DATABASE_URL, as in postgres://user:password@host/database.',
    '{why}请检查 MUSTER_DATABASE_URL，格式如 postgres://user:password@host/database。',
  ],
  notPostgres: ['The database must be given as a PostgreSQL address.', '数据库必须以 PostgreSQL 地址的形式给出。'],
  cannotConnect: ['Cannot connect to PostgreSQL: {cause}.', '无法连接 PostgreSQL：{cause}。'],
  unreadableRow: [
    'A row of the database cannot be read, so it may be damaged. Run "muster doctor".',
    '数据库中有一行无法读取，数据库可能已损坏。请运行 "muster doctor"。',
  ],
  brokenPages: ['part of it is missing or overwritten', '其中一部分缺失或被覆盖'],
  badHeader: ['it does not begin as a SQLite database does', '它的开头不是 SQLite 数据库的格式'],
  closed: ['The database has been closed.', '数据库已关闭。'],
  cannotWrite: [
    'The database cannot be written ({message}). Make room on its disk, and the work goes on.',
    '无法写入数据库（{message}）。在它所在的磁盘上腾出空间后，工作会继续。',
  ],
  damaged: ['{path} is damaged: {cause}.', '{path} 已损坏：{cause}。'],
  cannotOpen: [
    '{path} cannot be opened ({cause}). Make room on its disk, or check its permissions.',
    '无法打开 {path}（{cause}）。请在它所在的磁盘上腾出空间，或检查它的权限。',
  ],
});
