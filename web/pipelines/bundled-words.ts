// What the wizard shows of the templates that come with Muster, in Chinese. Their files are in English, for the agents.
import type { Template } from '../../src/contract/pipeline.ts';

const chinese = new Map(
  Object.entries({
    'Reproduce a bug with a test that Muster sees fail, then fix its cause so that the same test passes.':
      '先用一个确实失败的测试复现缺陷，再修复根因，让同一个测试通过。',
    'The bug': '缺陷',
    'What happens, and what should happen instead?': '实际发生了什么？本应怎样？',
    'The command that runs the tests': '运行测试的命令',
    'Reproduces the bug with a test': '用测试复现缺陷',
    'Finds the cause and fixes it': '找出原因并修复',
    'Review a change or a part of the code from several angles at once, and keep only the findings that a second look confirms.':
      '同时从多个角度审查一处改动或一部分代码，只保留经复核确认的问题。',
    'The review': '审查',
    'What to review: a path, or commits such as HEAD~3..HEAD': '审查对象：路径，或 HEAD~3..HEAD 这样的提交范围',
    'What to look for': '关注点',
    Correctness: '正确性',
    Security: '安全',
    Performance: '性能',
    Tests: '测试',
    Design: '设计',
    'Reviews the code from one angle': '从一个角度审查代码',
    'Confirms the findings and ranks them': '复核问题并排序',
    'Fixes what was confirmed': '修复已确认的问题',
    Report: '只出报告',
    'Writes REVIEW.md, and changes no code.': '写出 REVIEW.md，不改动代码。',
    Fix: '直接修复',
    'Fixes the findings that hold, each with a test.': '修复确认存在的问题，每个都配上测试。',
    'Read what changed in each dependency, side by side, then upgrade them together and adapt the code.':
      '并行查看每个依赖的变更，再一起升级并调整代码。',
    'The upgrade': '升级',
    'The dependencies, one a line, with a version if not the latest': '依赖，每行一个；不是升到最新版时请注明版本',
    'Reads release notes and finds what they break': '阅读发布说明，找出不兼容之处',
    'Upgrades and adapts the code': '升级并调整代码',
    'Design a feature against the real code, build it with tests, then review it and update the docs side by side.':
      '结合现有代码设计功能，连同测试一起实现，再并行审查和更新文档。',
    'The feature': '功能',
    'A short name for it': '简短的名称',
    'What should it do, and for whom?': '它要做什么？给谁用？',
    'Reads the code and decides where the feature goes': '阅读代码，决定功能放在哪里',
    'Writes the code and its tests': '编写代码和测试',
    'Looks for faults and fixes them': '查找并修复问题',
    'Keeps the documentation true': '让文档与实际一致',
    'Design, build, review, document': '设计、实现、审查、写文档',
    'For a feature that touches several parts of the project.': '适合涉及项目多个部分的功能。',
    'Build only': '只实现',
    'One task, for a change that needs no design.': '只有一个任务，适合无需设计的改动。',
    'Research the parts of a question side by side, from sources that were really read, and write one report.':
      '依据真正读过的资料，并行调研问题的各个部分，再汇总成一份报告。',
    'The question': '问题',
    'What do you want to know, and what will you decide by it?': '你想知道什么？要据此做什么决定？',
    'The parts to research, one a line': '要调研的部分，每行一个',
    'Addresses to start from': '可作为起点的网址',
    'The report': '报告',
    Length: '篇幅',
    'One page': '一页',
    'Three pages': '三页',
    'As long as it takes': '不限',
    'Finds and reads sources on one topic': '查找并阅读一个主题的资料',
    'Weighs the findings and writes the report': '权衡调研结果并撰写报告',
  }),
);

const SHOWN = ['label', 'description', 'options', 'default'];

export function inChinese(template: Template): Template {
  const translate = (text: unknown) => chinese.get(text as string) ?? text;
  const revive = (key: string, value: unknown) =>
    !SHOWN.includes(key) ? value : Array.isArray(value) ? value.map(translate) : translate(value);
  return template.source === 'bundled' ? JSON.parse(JSON.stringify(template), revive) : template;
}
