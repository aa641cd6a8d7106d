import './people.css';
import { useId } from 'react';
import { roles, type UserRole } from '../../src/contract/user.ts';
import { roleWords } from '../../src/contract/words.ts';
import { useApi } from '../data/queries.ts';
import { inLanguage, t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';

export const roleNames = inLanguage(roleWords);

export const roleMeanings: Record<UserRole, string> = {
  viewer: t('A viewer reads boards, and changes nothing.', '访客可以查看看板，但不能做任何改动。'),
  member: t('A member works with tasks, chats, approvals and landing.', '成员可以处理任务、对话、审批和合入。'),
  admin: t(
    'An admin has every board, and sets up people, models, keys and agents.',
    '管理员能使用所有看板，并管理人员、模型、密钥和智能体。',
  ),
};

/** For wherever someone is about to become a member. */
export function SandboxWarning() {
  const warning = useApi('listInvitations', {}).data?.warning;
  return warning && <Notice tone="warning">{warning}</Notice>;
}

export function RoleChoice({ value, onChange }: { value: UserRole; onChange(role: UserRole): void }) {
  const name = useId();
  return (
    <fieldset className="role-choice stack tight" aria-label={t('Role', '角色')}>
      {roles.map((role) => (
        <label key={role} className="panel">
          <input type="radio" name={name} checked={role === value} onChange={() => onChange(role)} />
          <strong>{roleNames[role]}</strong>
          <span className="hint">{roleMeanings[role]}</span>
        </label>
      ))}
    </fieldset>
  );
}
