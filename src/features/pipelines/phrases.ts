import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('pipelines', {
  strayPlaceholder: ['{placeholder} is no question, and stays as it is.', '{placeholder} 不是问题，将保持原样。'],
  noQuestion: ['"{name}" has no such question. {suggestion}', '“{name}”没有这个问题。{suggestion}'],
  needsAnswer: ['"{label}" needs an answer.{options}', '请填写“{label}”。{options}'],
  itsOptions: [' Its options: {options}.', '它的选项：{options}。'],
  oneAnswer: ['"{label}" takes one answer, and was given {count}.', '“{label}”只接受一个回答，却收到了 {count} 个。'],
  notAnOption: [
    '"{value}" is not among the options of "{label}", and is used as you wrote it.',
    '“{value}”不在“{label}”的选项中，将按你写的原样使用。',
  ],
  noAnswer: [
    '"{label}" has no answer, so the agents are not told that.',
    '“{label}”没有回答，所以不会告知智能体这一点。',
  ],
  strayRole: ['The role "{id}" is not among the "role_templates".', '角色 "{id}" 不在 "role_templates" 中。'],
  tooManyCopies: [
    'This would make {count} tasks of one, and {most} is the most.',
    '这会把一个任务展开成 {count} 个，而上限是 {most} 个。',
  ],
  planTooLarge: [
    'These answers would make a plan of more than {what}, which is the most. Give fewer or shorter ones.',
    '这些回答会生成超过 {what}的计划，超出了上限。请给出更少或更短的回答。',
  ],
  tasks: ['{count} tasks', '{count} 个任务'],
  links: ['{count} links between its tasks', '{count} 条任务依赖'],
  noTask: ['This board has no task "{id}".', '这个看板没有任务 "{id}"。'],
  goalAlone: ['A goal only checks other tasks. Choose those as well.', '目标只用来检查其他任务。请把那些任务也选上。'],
  linksLeftOut: [
    'The links from {cut} to tasks that were not chosen are left out.',
    '{cut} 对未选任务的依赖已被略去。',
  ],
  goalLeftOut: [
    'The goal {goal} is left out, since it also judges tasks that were not chosen. Choose it to keep it.',
    '目标 {goal} 还要验收未选的任务，所以已被略去。如要保留，请把它也选上。',
  ],
  nameTaken: ['The template "{name}" is already there. Choose another name.', '模板“{name}”已经存在。请换一个名称。'],
  wouldReplace: [
    'The template "{name}" is already there, as {path}. Choose another name, or replace it.',
    '模板“{name}”已经存在，位于 {path}。请换一个名称，或替换它。',
  ],
  wouldHide: [
    'The template "{name}" is already there, and this one would hide it. Choose another name, or replace it.',
    '模板“{name}”已经存在，新模板会遮住它。请换一个名称，或替换它。',
  ],
  wouldBeHidden: [
    'The project has a template "{name}", which would hide this one. Choose another name, or save it in the project.',
    '项目中已有模板“{name}”，它会遮住新模板。请换一个名称，或保存到项目中。',
  ],
  brokenNamesake: [
    '{path} has this name, and cannot be read. Choose another name, or mend or delete that file.',
    '{path} 使用了这个名称，但无法读取。请换一个名称，或修复、删除该文件。',
  ],
  wouldBeBroken: ['That would be no valid template. {cause}', '这样得到的模板无效。{cause}'],
  isBundled: [
    '"{name}" comes with Muster, and cannot be renamed or deleted.',
    '“{name}”是 Muster 内置的模板，不能重命名或删除。',
  ],
  cannotWrite: ['{path} cannot be written: {cause}', '无法写入 {path}：{cause}'],
  noRepository: [
    'This board has no repository on this server. Save it in the home.',
    '这个看板在本服务器上没有仓库。请保存到主目录。',
  ],
  cannotQuote: [
    '{token} stands in {place}, where an answer cannot be quoted. Set a variable to it first, as in: name={token}',
    '{token} 位于{place}，那里无法给回答加引号。请先把它赋给一个变量，例如：name={token}',
  ],
  needsRepeat: ['It uses {placeholder}, so it needs "repeat_for".', '它用到了 {placeholder}，所以需要 "repeat_for"。'],
  idForm: ['An id has only letters, digits, "_" and "-".', 'id 只能含字母、数字、"_" 和 "-"。'],
  needsTitle: ['A seed needs a "title_template".', '种子需要 "title_template"。'],
  duplicateKey: ['Duplicate key "{key}". Give each seed its own.', '键 "{key}" 重复。请给每个种子各自的键。'],
  noSuchQuestion: ['There is no question "{id}". {suggestion}', '没有问题 "{id}"。{suggestion}'],
  noSeed: [
    'There is no seed {parent}. They count from 0, so the last is {last}.',
    '没有种子 {parent}。种子从 0 开始编号，最后一个是 {last}。',
  ],
  noSeedKey: ['No seed has the key "{name}". {suggestion}', '没有种子使用键 "{name}"。{suggestion}'],
  cycle: [
    'These seeds wait for each other in a cycle: {cycle}. They count from 0.',
    '这些种子互相等待，形成了环：{cycle}。种子从 0 开始编号。',
  ],
  tooMany: ['A template can have at most {most} {what}. Split it up.', '一个模板最多有 {most} 个 {what}。请拆分。'],
  duplicateId: ['Duplicate id "{id}". Give each question its own.', 'id "{id}" 重复。请给每个问题各自的 id。'],
  noSeeds: ['It has no task. List them under "task_graph_seed".', '它没有任务。请在 "task_graph_seed" 下列出。'],
  isSkill: ['This is missing, so the file is a skill and no template.', '缺少此项，所以这个文件是技能而不是模板。'],
  noTemplate: ['There is no template "{name}". {suggestion}', '没有模板 "{name}"。{suggestion}'],
  noVariant: ['There is no variant "{variant}". {suggestion}', '没有方案 "{variant}"。{suggestion}'],
  noRole: ['"{name}" has no such role. {suggestion}', '“{name}”没有这个角色。{suggestion}'],
  inBackticks: ['backticks', '反引号中'],
  inExpansion: ['a parameter expansion', '参数展开中'],
  inArithmetic: ['arithmetic', '算术表达式中'],
  inTest: ['[[ … ]]', ' [[ … ]] 中'],
  inComment: ['a comment', '注释中'],
  inHereDocument: ['or after a here-document', ' here-document 之中或之后'],
});
