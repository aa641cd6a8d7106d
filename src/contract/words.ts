// What the web app and the CLI call a task's fixed values.
import type { Diagnostic } from './diagnostic.ts';
import type { Column } from './moves.ts';
import type { Priority } from './plan.ts';
import type { Status, WaitCause, WaitReason } from './task.ts';
import type { UserRole } from './user.ts';

export type Words = [english: string, chinese: string];

export const statusWords: Record<Status | Column, Words> = {
  triage: ['Triage', '待梳理'],
  backlog: ['Backlog', '待办'],
  ready: ['Ready', '就绪'],
  running: ['Running', '运行中'],
  completed: ['Completed', '已完成'],
  failed: ['Failed', '失败'],
  cancelled: ['Cancelled', '已取消'],
  blocked: ['Blocked', '阻塞'],
  archived: ['Archived', '已归档'],
};

export const priorityWords: Record<Priority, Words> = {
  urgent: ['Urgent', '紧急'],
  high: ['High', '高'],
  normal: ['Normal', '普通'],
  low: ['Low', '低'],
};

export const roleWords: Record<UserRole, Words> = {
  viewer: ['Viewer', '访客'],
  member: ['Member', '成员'],
  admin: ['Admin', '管理员'],
};

export const waitWords: Record<WaitReason, Words> = {
  dependency: ['Waits for its parents', '等待前置任务'],
  human: ['Needs a person', '需要人工处理'],
  approval: ['Needs approval', '等待批准'],
  question: ['Has a question', '等待回答'],
  rate_limit: ['Rate-limited', '已被限流'],
  budget: ['Out of budget', '预算已用完'],
  conflict: ['Merge conflict', '合并冲突'],
  setup: ['Needs setup', '需要设置'],
  outage: ['Outage', '服务中断'],
};

export const causeWords: Record<WaitCause, Words> = {
  verifier_unavailable: ['Verifier unavailable', '验证者不可用'],
  verifier_inconclusive: ['Verification inconclusive', '验证没有结论'],
  checkout_in_the_way: ['Your checkout is in the way', '你的工作目录妨碍了合入'],
  cannot_land: ['Cannot land', '无法合入'],
  checkpoint: ['Stopped at a checkpoint', '已停在检查点'],
  branch_checked_out: ['Its branch is checked out', '它的分支已被检出'],
  defect: ['Muster met an error of its own', 'Muster 自身出错'],
  folder_missing: ['The board’s folder is missing', '找不到看板的文件夹'],
  parent_reverted: ['Work that it builds on was undone', '它依赖的成果已被撤销'],
  target_red: ['A check fails on the target', '目标分支上的检查未通过'],
  behind_conflict: ['Waits its turn to resolve a conflict', '排队等待解决冲突'],
  target_moving: ['The target keeps moving', '目标分支不断变动'],
  needs_pick: ['Waits for your pick', '等待你选定'],
  persons_cap: ['A person’s daily cap', '个人每日上限'],
  signer_locked: ['Your signing key is locked', '签名密钥未解锁'],
  behind_red_target: ['Waits for the target to be mended', '等待目标分支修复'],
};

export const ruleWords: Record<Diagnostic['rule'], Words> = {
  stranded_in_ready: ['Stranded in Ready', '滞留在就绪'],
  repeated_failures: ['Repeated Failures', '反复失败'],
  stuck_in_blocked: ['Stuck in Blocked', '长期阻塞'],
  dead_dependency: ['Dead Dependency', '依赖失效'],
  stranded_in_triage: ['Stranded in Triage', '滞留在待梳理'],
  block_unblock_cycling: ['Block→Unblock Cycling', '反复阻塞与解除'],
};
