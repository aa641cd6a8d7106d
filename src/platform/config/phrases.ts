import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('config', {
  notYaml: ['{detail}', '语法有误（{detail}）'],
  givenTwice: ['"{key}" is given twice', '"{key}" 出现了两次'],
  noAnchor: [
    'There is no anchor "{name}" above. Put a value that starts with "*" in quotes.',
    '上文没有锚点 "{name}"。以 "*" 开头的值请加引号。',
  ],
  aliasesTooLarge: [
    'With its aliases written out, a file can be at most {most} MB. Put a long text into a file of the project, and name that file.',
    '展开别名之后，文件最大 {most} MB。请把长文本放进项目里的文件，再写出那个文件的名字。',
  ],
  aliasesTooMany: [
    'With its aliases written out, a file can have at most {most} values. Use fewer of them.',
    '展开别名之后，文件最多 {most} 个值。请少用一些别名。',
  ],
  notPlainJson: [
    '{path} is not plain JSON, and saving would drop its comments or its layout. Edit it by hand, or make it plain JSON.',
    '{path} 不是纯 JSON，保存会丢掉其中的注释或排版。请手动编辑，或把它改成纯 JSON。',
  ],
  causeAndRemedy: ['{cause}. {remedy}', '{cause}。{remedy}'],
  quoteOrIndent: [
    'If the value holds ": ", put it in quotes; otherwise check the indentation.',
    '如果值里有 ": "，请加引号；否则请检查缩进。',
  ],
  removeDuplicate: ['Remove the duplicate key.', '请删除重复的键。'],
  oneDocument: ['Keep one document in the file.', '一个文件里只保留一个文档。'],
  indentWithSpaces: ['Indent with spaces.', '请用空格缩进。'],
  foreignComment: [
    'Comments of this kind are not allowed here. Remove it, or start it with #.',
    '这里不能使用这种注释。请删除它，或改用 # 开头。',
  ],
  jsonComment: ['Comments are not allowed in JSON. Remove it.', 'JSON 中不能有注释。请删除它。'],
  bareBrace: ['A value that starts with "{" must be in quotes.', '以 "{" 开头的值必须加引号。'],
  codeFence: [
    'This line is a Markdown code fence. Remove it, and the closing one.',
    '这一行是 Markdown 的代码围栏。请删除它和结尾的那一行。',
  ],
  oddSpace: [
    'This line has a no-break or full-width space. Type a plain space instead.',
    '这一行有不间断空格或全角空格。请改用普通空格。',
  ],
  fullWidthColon: [
    'This line has a full-width colon after its key. Type ":" and a space instead.',
    '这一行的键后面是全角冒号。请改为 ":" 加一个空格。',
  ],
  fileTooLarge: ['A file can be at most {most} MB. Split it up.', '文件最大 {most} MB。请拆分。'],
  noFile: ['There is no such file. Check the path.', '没有这个文件。请检查路径。'],
  isFolder: ['This is a folder. Give the path of a file.', '这是一个文件夹。请给出文件的路径。'],
  notUtf8: ['The file is not UTF-8 text. Save it as UTF-8.', '文件不是 UTF-8 文本。请另存为 UTF-8。'],
  checkSyntax: ['Check the quotes, brackets and indentation there.', '请检查那里的引号、括号和缩进。'],
  secondDocument: ['A second document starts here', '第二个文档从这里开始'],
  droppedComment: [
    'YAML reads "#{comment}" as a comment and drops it. Put the whole value in quotes.',
    'YAML 会把 "#{comment}" 当作注释丢掉。请给整个值加引号。',
  ],
  droppedBang: [
    'YAML drops a leading "!". Put the whole value in quotes.',
    'YAML 会丢掉开头的 "!"。请给整个值加引号。',
  ],
  noFrontmatter: [
    'The file must begin with a line "---", followed by its "name" and "description".',
    '文件必须以一行 "---" 开头，后面是它的 "name" 和 "description"。',
  ],
  openFrontmatter: [
    'This "---" is never closed. Add another such line after the last key.',
    '这个 "---" 没有闭合。请在最后一个键之后再加一行 "---"。',
  ],
  longFrontmatter: [
    'There can be at most {most} characters between the two "---". Put long material into files beside it.',
    '两个 "---" 之间最多 {most} 个字符。较长的内容请放到旁边的文件里。',
  ],
  badHome: [
    'Cannot use {path} as the home: {cause}. Set MUSTER_HOME to a folder you can write to.',
    '无法把 {path} 用作主目录：{cause}。请把 MUSTER_HOME 设为一个可写的文件夹。',
  ],
  jsonCutShort: [
    'The JSON ends too early, as if the file were cut short. Add what is missing, and close each ", [ and {.',
    'JSON 提前结束，文件像是被截断了。请补上缺少的部分，并闭合每个 "、[ 和 {。',
  ],
  invalidJson: [
    'This is not valid JSON. {cause}. Check the quotes, commas and brackets there.',
    '这不是有效的 JSON。{cause}。请检查那里的引号、逗号和括号。',
  ],
  fullWidthComma: [
    'This line has a full-width comma between its keys. Type "," instead.',
    '这一行的键之间是全角逗号。请改为半角的 ","。',
  ],
});
