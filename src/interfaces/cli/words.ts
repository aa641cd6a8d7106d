// The API's fixed words, as the command line shows them.

import type { Diagnostic } from '../../contract/diagnostic.ts';
import type { Priority } from '../../contract/plan.ts';
import type { SubAgent } from '../../contract/sub-agent.ts';
import type { Status, WaitCause, WaitReason } from '../../contract/task.ts';
import type { ChangedFile } from '../../contract/work.ts';
import { t } from './language.ts';

type Listed =
  | Status
  | Priority
  | WaitReason
  | WaitCause
  | SubAgent['status' | 'mode']
  | Diagnostic['rule' | 'severity']
  | ChangedFile['change'];

const chinese: Record<Listed, string> & Record<string, string> = {
  triage: '待梳理',
  backlog: '待办',
  ready: '就绪',
  running: '运行中',
  blocked: '阻塞',
  completed: '已完成',
  failed: '失败',
  cancelled: '已取消',
  archived: '已归档',
  created: '已创建',
  unblocked: '已解除阻塞',
  restored: '已恢复',
  waiting: '等待中',
  skipped: '已跳过',
  pending: '未开始',
  queued: '排队中',
  urgent: '紧急',
  high: '高',
  normal: '普通',
  low: '低',
  dependency: '等待前置任务',
  human: '需要人工处理',
  approval: '等待批准',
  question: '等待回答',
  rate_limit: '已被限流',
  budget: '预算已用完',
  conflict: '合并冲突',
  install: '安装',
  setup: '初始化',
  hook: '钩子',
  outage: '服务中断',
  verifier_unavailable: '验证者不可用',
  verifier_inconclusive: '验证没有结论',
  checkout_in_the_way: '你的工作目录妨碍了合入',
  cannot_land: '无法合入',
  checkpoint: '已停在检查点',
  branch_checked_out: '它的分支已被检出',
  defect: '内部错误',
  folder_missing: '找不到看板的文件夹',
  parent_reverted: '它依赖的成果已被撤销',
  target_red: '目标分支检查未通过',
  behind_red_target: '等待目标分支修复',
  behind_conflict: '排队等待解决冲突',
  target_moving: '目标分支不断变动',
  signer_locked: '签名密钥未解锁',
  spawn: '单个',
  chain: '链式',
  batch: '批量',
  dag: '依赖图',
  verified: '带验证',
  swarm: '蜂群',
  stranded_in_ready: '滞留在就绪',
  repeated_failures: '反复失败',
  stuck_in_blocked: '长期阻塞',
  dead_dependency: '依赖失效',
  stranded_in_triage: '滞留在待梳理',
  block_unblock_cycling: '反复阻塞与解除',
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
