// How a project is set up and checked: the fields that a new board and a board's settings share.
import { CheckList, type TypedCheck } from '../ui/check-list.tsx';
import { Field, Input, TextArea } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { fieldProblem } from '../ui/problem.tsx';

const MOST_ROWS = 10;

interface Control<Value> {
  value: Value;
  onChange(value: Value): void;
}

interface Props {
  setup: Control<string>;
  variables: Control<string>;
  checks: Control<TypedCheck[]>;
  /** The CI file that a step of the set-up was taken from. */
  ciFile?: string | null;
  error: unknown;
}

export const toNames = (text: string) => text.split(/[\s,，]+/).filter(Boolean);

export function ProjectFields({ setup, variables, checks, ciFile, error }: Props) {
  const origin = ciFile ? t(` A step was taken from ${ciFile}.`, `其中有步骤取自 ${ciFile}。`) : '';
  // Not every browser fits the box to its text.
  const rows = Math.min(setup.value.split('\n').length, MOST_ROWS);
  return (
    <>
      <Field
        label={t('Setup command', '初始化命令')}
        hint={
          t(
            'Runs in each new worktree, before the work and the checks. It may have several lines.',
            '在每个新的工作树中、开始工作和检查之前运行。可以写多行。',
          ) + origin
        }
      >
        <TextArea code rows={rows} {...setup} />
      </Field>
      <Field
        label={t('Variables for the setup', '初始化专用变量')}
        hint={t(
          'Names from Muster’s own environment, such as NPM_TOKEN, and not values. Agents and checks do not get them.',
          '填写 Muster 自身环境中的变量名（如 NPM_TOKEN），不要填值。智能体和检查不会得到这些变量。',
        )}
        problem={fieldProblem(error, 'setup_env')}
      >
        <Input code {...variables} />
      </Field>
      <Field
        label={t('Default checks', '默认检查')}
        hint={t(
          'New tasks get these. A task is done only when Muster has seen them pass.',
          '新任务会带上这些检查。只有 Muster 亲自运行并通过，任务才算完成。',
        )}
      >
        <CheckList {...checks} />
      </Field>
    </>
  );
}
