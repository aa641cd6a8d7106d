import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Board } from '../../src/contract/board.ts';
import type { Choices, Question, Role, Template } from '../../src/contract/pipeline.ts';
import { checkText, commandsOf } from '../../src/contract/receipt.ts';
import { AgentPicker } from '../agents/pickers.tsx';
import { api } from '../data/api.ts';
import { Section } from '../settings/section.tsx';
import { Button } from '../ui/button.tsx';
import { Checkbox, Field, Form, Input, Select, TextArea, toLines } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { Problem } from '../ui/problem.tsx';
import { type Draft, draftOf } from './draft.ts';

function Several({
  options,
  value,
  onChange,
  id,
}: {
  options: string[];
  value: string[];
  onChange(value: string[]): void;
  id?: string;
}) {
  const [others, setOthers] = useState(value.filter((item) => !options.includes(item)).join('\n'));
  const chosen = value.filter((item) => options.includes(item));
  function type(text: string) {
    setOthers(text);
    onChange([...chosen, ...toLines(text)]);
  }
  return (
    <div className="stack tight">
      <div className="tool-picker">
        {options.map((option) => (
          <Checkbox
            key={option}
            checked={value.includes(option)}
            onChange={(isOn) =>
              onChange([
                ...options.filter((each) => (each === option ? isOn : value.includes(each))),
                ...toLines(others),
              ])
            }
          >
            {option}
          </Checkbox>
        ))}
      </div>
      <TextArea
        id={id}
        rows={1}
        placeholder={t('Others, one a line', '其他，每行一个')}
        value={others}
        onChange={type}
      />
    </div>
  );
}

function controlFor({ type, options }: Question, value: string[], onChange: (value: string[]) => void) {
  const single = { value: value.join('\n'), onChange: (text: string) => onChange([text]) };
  if (type === 'multi-select') return <Several {...{ options, value, onChange }} />;
  if (type === 'textarea') return <TextArea {...single} />;
  if (type === 'text' || options.length === 0) return <Input {...single} />;
  return (
    <Select
      options={new Map([['', t('Choose…', '请选择…')], ...options.map((option) => [option, option] as const)])}
      {...single}
    />
  );
}

function Roles({
  roles,
  chosen,
  onChange,
}: {
  roles: Role[];
  chosen: Choices['roles'];
  onChange(roles: Choices['roles']): void;
}) {
  return (
    <Section title={t('Who does what', '角色分工')}>
      <div className="fields">
        {roles.map(({ id, label, description, missing_skills: missing, agent }) => (
          <Field
            key={id}
            label={label}
            hint={[
              description,
              missing.length > 0 && t(`Not installed: ${missing.join(', ')}`, `未安装的技能：${missing.join('、')}`),
            ]
              .filter(Boolean)
              .join(' · ')}
          >
            <AgentPicker value={chosen[id] ?? agent} onChange={(agent) => onChange({ ...chosen, [id]: agent })} />
          </Field>
        ))}
      </div>
    </Section>
  );
}

/** A template that asks for the test command is given the board's. */
export function firstAnswers({ groups }: Template, board: Board): Choices {
  const usual = commandsOf(board.checks).slice(0, 1).map(checkText);
  const questions = groups.flatMap(({ questions }) => questions);
  return {
    roles: {},
    answers: Object.fromEntries(
      questions.map(({ id, default: given }) => [id, id === 'test_command' && given.length === 0 ? usual : given]),
    ),
  };
}

interface Props {
  board: Board;
  template: Template;
  value: Choices;
  onChange(value: Choices): void;
  onPlan(draft: Draft): void;
}

export function QuestionsStep({
  board,
  template: { name, label, description, groups, roles, variants },
  value,
  onChange,
  onPlan,
}: Props) {
  const variant = variants.find(({ id }) => id === value.variant) ?? variants[0];
  const preview = useMutation({
    mutationFn: () => api.call('previewPipeline', { query: { board: board.id }, body: { template: name, ...value } }),
    onSuccess: ({ plan, warnings, skill_warnings }) =>
      onPlan(
        draftOf(plan, [...warnings.filter((warning) => !warning.includes('among the options')), ...skill_warnings]),
      ),
  });
  const answer = (id: string, given: string[]) => {
    const answers = { ...value.answers, [id]: given };
    if (!ids.some((other) => other !== id && isUnanswered(other))) preview.reset();
    onChange({ ...value, answers });
  };
  const isUnanswered = (id: string) => variant?.needs.includes(id) && !value.answers[id]?.join('').trim();
  const ids = groups.flatMap(({ questions }) => questions.map(({ id }) => id));
  return (
    <div className="page-scroll">
      <Form className="page-column" busy={preview.isPending} onSubmit={preview.mutate}>
        <Section title={label} about={description}>
          {variants.length > 1 && (
            <Field label={t('Variant', '方案')} hint={variant?.description}>
              <Select
                options={
                  new Map(
                    variants.map(({ id, label }) => [id, label === 'default' ? t('The usual one', '默认方案') : label]),
                  )
                }
                value={variant?.id ?? ''}
                onChange={(variant) => onChange({ ...value, variant })}
              />
            </Field>
          )}
        </Section>
        {groups.map(({ label, questions }) => (
          <Section key={questions[0]?.id} title={label || t('Questions', '问题')}>
            {questions.map((question) => {
              const { id } = question;
              const needsAnswer =
                preview.error && isUnanswered(id) ? t('This needs an answer.', '此项需要填写。') : undefined;
              return (
                <Field
                  key={id}
                  label={question.label}
                  hint={!question.required && t('Optional', '可选')}
                  problem={needsAnswer}
                >
                  {controlFor(question, value.answers[id] ?? [], (given) => answer(id, given))}
                </Field>
              );
            })}
          </Section>
        ))}
        {roles.length > 0 && (
          <Roles roles={roles} chosen={value.roles} onChange={(roles) => onChange({ ...value, roles })} />
        )}
        {!ids.some(isUnanswered) && <Problem error={preview.error} />}
        <div className="row end">
          <Button tone="primary" type="submit" busy={preview.isPending}>
            {t('Review the graph', '查看任务图')}
          </Button>
        </div>
      </Form>
    </div>
  );
}
