// The API's fixed words, as the command line shows them.

import type { Diagnostic } from '../../contract/diagnostic.ts';
import type { SubAgent } from '../../contract/sub-agent.ts';
import type { Status } from '../../contract/task.ts';
import { causeWords, priorityWords, ruleWords, statusWords, waitWords } from '../../contract/words.ts';
import type { ChangedFile } from '../../contract/work.ts';
import { t } from './language.ts';

type Listed = SubAgent['mode'] | Diagnostic['severity'] | ChangedFile['change'] | Exclude<SubAgent['status'], Status>;

const shared = Object.entries({ ...statusWords, ...priorityWords, ...waitWords, ...causeWords, ...ruleWords });

const chinese: Record<Listed, string> & Record<string, string> = {
  ...Object.fromEntries(shared.map(([name, [, words]]) => [name, words])),
  created: '已创建',
  unblocked: '已解除阻塞',
  restored: '已恢复',
  waiting: '等待中',
  skipped: '已跳过',
  pending: '未开始',
  queued: '排队中',
  install: '安装',
  setup: '初始化',
  hook: '钩子',
  racing: '候选者竞赛中',
  working: '工作中',
  passed: '已通过',
  stopped: '已停止',
  not_needed: '无需运行',
  prove: '须证实',
  candidates: '候选者',
  spawn: '单个',
  chain: '链式',
  batch: '批量',
  dag: '依赖图',
  verified: '带验证',
  swarm: '蜂群',
  warning: '警告',
  error: '错误',
  critical: '严重',
  added: '新增',
  modified: '修改',
  deleted: '删除',
  renamed: '改名',
  open: '待合并',
  merged: '已合并',
  closed: '已关闭',
  preparing: '准备中',
  thinking: '思考中',
  compacting: '压缩对话',
  run: '运行',
  check: '检查',
  verifying: '验证中',
  boarding: '等待一同合入',
  landing: '合入中',
  saving: '保存中',
  reserving: '等待预算',
  repository: '仓库',
  home: '主目录',
  bundled: '内置',
  server: '服务器',
  worker: '工作进程',
  database: '数据库',
  sandbox: '沙箱',
  limits: '资源上限',
  awake: '防休眠',
  agents: '智能体',
  model: '模型',
  title: '标题',
  description: '描述',
  priority: '优先级',
  checks: '检查',
  agent: '智能体',
  review: '审阅后合入',
  auto: '自动合入',
  pr: '通过拉取请求合入',
  fallback: '备用模型',
};

/** A word that is not listed, such as a tool's name, stays as it is. */
export const word = (name: string): string =>
  Object.hasOwn(chinese, name) ? t(name.replaceAll('_', ' '), chinese[name] as string) : name;
