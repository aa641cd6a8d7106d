// What people have done, as admins read it.
import { z } from 'zod';
import type { EventKind } from './events.ts';
import { named } from './input.ts';
import { definePhrases, Sentence } from './text.ts';
import { UserRef } from './user.ts';

/** Each kind of event that the audit log holds, where a person caused it. */
export const auditActions = definePhrases('audit', {
  SIGNED_IN: ['Signed in', '登录'],
  SIGNED_OUT: ['Signed out', '退出登录'],
  SIGN_IN_FAILED: ['A wrong password was given for them', '有人用其名字输错了密码'],
  PASSWORD_CHANGED: ['Changed their password', '修改了密码'],
  TOKEN_MADE: ['Made a token', '创建了令牌'],
  TOKEN_REVOKED: ['Revoked a token', '撤销了令牌'],
  CHANNEL_LINKED: ['Linked a chat account', '关联了聊天账号'],
  CHANNEL_UNLINKED: ['Unlinked a chat account', '取消关联了聊天账号'],
  INVITED: ['Made an invitation', '发出了邀请'],
  INVITATION_REVOKED: ['Revoked an invitation', '撤销了邀请'],
  USER_JOINED: ['Joined', '加入'],
  USER_EDITED: ['Changed a person', '修改了人员'],
  USER_REMOVED: ['Removed a person', '移除了人员'],
  ADMINISTERED: ['Acted as an admin', '执行了管理操作'],
  BOARD_CREATED: ['Made a board', '创建了看板'],
  BOARD_EDITED: ['Changed a board', '修改了看板'],
  CREATED: ['Made a task', '创建了任务'],
  EDITED: ['Edited a task', '编辑了任务'],
  OWNER_CHANGED: ['Gave a task an owner', '指定了任务负责人'],
  LINKED: ['Added a dependency', '添加了依赖'],
  UNLINKED: ['Removed a dependency', '移除了依赖'],
  STATUS_CHANGED: ['Moved a task', '改变了任务状态'],
  BLOCKED: ['Blocked a task', '阻塞了任务'],
  UNBLOCKED: ['Unblocked a task', '解除了任务阻塞'],
  ARCHIVED: ['Archived a task', '归档了任务'],
  RESTORED: ['Restored a task', '恢复了任务'],
  COMMENTED: ['Commented', '发表了评论'],
  QUESTION_ASKED: ['Asked about a task', '就任务提问'],
  APPROVAL_DECIDED: ['Answered a request', '答复了请求'],
  ACCEPTED: ['Accepted work that failed its checks', '接受了未通过检查的成果'],
  CANDIDATE_PICKED: ['Picked a candidate', '选定了候选者'],
  PROPOSAL_STARTED: ['Started a proposal', '启动了方案'],
  TERMINAL_OPENED: ['Opened a terminal', '打开了终端'],
  EDITED_BY_HAND: ['Edited files', '手动修改了文件'],
  REWOUND: ['Rewound a task', '回退了任务'],
  LESSONS_CHANGED: ['Changed the lessons', '修改了经验'],
  SCHEDULE_CREATED: ['Made a schedule', '创建了定时任务'],
  SCHEDULE_EDITED: ['Changed a schedule', '修改了定时任务'],
  SCHEDULE_PAUSED: ['Paused a schedule', '暂停了定时任务'],
  SCHEDULE_RESUMED: ['Resumed a schedule', '恢复了定时任务'],
  SCHEDULE_FIRED: ['Ran a schedule', '运行了定时任务'],
  SCHEDULE_DELETED: ['Deleted a schedule', '删除了定时任务'],
  LANDING_REQUESTED: ['Asked to land', '请求合入'],
  LANDING_CANCELLED: ['Stopped a landing', '停止了合入'],
  LANDED: ['Landed', '合入'],
  REVERT_REQUESTED: ['Asked to revert', '请求撤销合入'],
});

export type AuditKind = keyof typeof auditActions;
export const auditKinds = Object.keys(auditActions) as [AuditKind, ...AuditKind[]] satisfies EventKind[];

export const AuditEntry = named('AuditEntry', {
  id: z.int().describe('Of its event.'),
  at: z.iso.datetime(),
  user: UserRef,
  kind: z.enum(auditKinds),
  action: Sentence,
  board: z.object({ id: z.string(), name: z.string() }).nullable(),
  task: z.object({ id: z.string(), number: z.int(), title: z.string() }).nullable(),
  detail: Sentence.describe("Empty for what was done in another's chat."),
});
export type AuditEntry = z.infer<typeof AuditEntry>;
