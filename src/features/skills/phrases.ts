import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('skills', {
  notInstalled: [
    'The {count:skill|skills} {names} {count:is|are} not installed, so the tasks go without {count:it|them}. Skills go in {folder}, or in the home\'s "skills" folder.',
    '技能 {names} 没有安装，所以任务不会用到。技能应放在 {folder} 或主目录的 "skills" 文件夹中。',
  ],
  notSmallFile: [
    '{path}: This is no file of at most 1 MB. Put long material into files beside it.',
    '{path}：这不是一个不超过 1 MB 的文件。较长的内容请放到旁边的文件里。',
  ],
  nameTaken: [
    '{path}: {other} is also named "{name}". Give this one another "name".',
    '{path}：{other} 也叫 "{name}"。请给这一个换个 "name"。',
  ],
});
