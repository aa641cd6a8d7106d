import {
  type Budget,
  type BudgetChanges,
  budgetKeys,
  isInDollars,
  type LimitName,
  limitsFrom,
} from '../../src/contract/budget.ts';
import { Field, Input } from '../ui/form.tsx';
import { count, dollars } from '../ui/format.ts';
import { locale, t } from '../ui/preferences.ts';
import { PriceNote } from './price-note.tsx';

export const limitNames: Record<LimitName | keyof Budget, string> = {
  max_cost_usd: t('Cost cap ($)', '费用上限（美元）'),
  budget_tokens: t('Token cap', 'Token 上限'),
  downgrade_model: t('Model at 80% spent', '用到 80% 后改用的模型'),
  max_agent_iterations: t('Steps of one agent', '单个智能体的步数'),
  context_budget: t('Tokens of one sub-agent', '单个子智能体的 token'),
  max_descendants: t('Sub-agents in all', '子智能体总数'),
  max_children_per_agent: t('Sub-agents of one agent', '单个智能体的子智能体数'),
  max_spawn_depth: t('Depth of delegation', '委派深度'),
  daily_cost_usd: t('Daily cap ($)', '每日上限（美元）'),
};

export const budgetLabel = t('Budget', '预算');

export const dailyCapHint = t(
  'For all its tasks together. Work waits at the cap, and goes on the next day. Empty is none.',
  '看板所有任务合计。达到上限后任务会等待，次日继续。留空表示不限。',
);

export const amount = (limit: string, value: number) => (isInDollars(limit) ? dollars(value) : count(value));

export type TypedBudget = Record<keyof Budget, string>;

export const typedBudget = (budget: Budget) =>
  Object.fromEntries(budgetKeys.map((key) => [key, String(budget[key] ?? '')])) as TypedBudget;

export const toNumber = (text: string) => (text.trim() ? Number(text) : null);

export function toBudget(typed: TypedBudget): BudgetChanges {
  return Object.fromEntries(
    budgetKeys.map((key) => [key, key === 'downgrade_model' ? typed[key].trim() || null : toNumber(typed[key])]),
  );
}

export function budgetText(budget: Budget | TypedBudget): string {
  return budgetKeys
    .flatMap((key) => ((budget[key] ?? '') === '' ? [] : `${limitNames[key]}: ${budget[key]?.toLocaleString(locale)}`))
    .join('\n');
}

interface Props {
  value: TypedBudget;
  onChange(value: TypedBudget): void;
  /** What applies to a field that is left empty. */
  otherwise?: Budget;
}

export function BudgetFields({ value, onChange, otherwise = limitsFrom() }: Props) {
  return (
    <>
      <div className="fields budget-fields">
        {budgetKeys.map((key) => (
          <Field key={key} label={limitNames[key]}>
            <Input
              {...(key === 'downgrade_model'
                ? { code: true }
                : { type: 'number', min: 0, step: isInDollars(key) ? 'any' : 1 })}
              placeholder={String(otherwise[key] ?? (key === 'downgrade_model' ? 'provider/id' : t('None', '不限')))}
              value={value[key]}
              onChange={(text) => onChange({ ...value, [key]: text })}
            />
          </Field>
        ))}
      </div>
      {value.max_cost_usd && <PriceNote />}
    </>
  );
}
