import { Plus, X } from 'lucide-react';
import { Fragment } from 'react';
import { isFinished, type Metadata, type Task } from '../../src/contract/task.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Input } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { Editable } from './editable.tsx';

type Row = [key: string, text: string];

/** What is typed counts as JSON if it is JSON whose every number would come back as it was typed, and else as text. */
function readValue(text: string): unknown {
  try {
    const numbers = text.replaceAll(/"(\\.|[^"\\])*"/g, '').match(/-?\d[\d.eE+-]*/g) ?? [];
    return numbers.every((number) => String(Number(number)) === number) ? (JSON.parse(text) ?? text) : text;
  } catch {
    return text;
  }
}

/** Text that would be read back as something else is shown in quotes. */
export const textOf = (value: unknown) =>
  typeof value === 'string' && !value.includes('\n') && readValue(value) === value ? value : JSON.stringify(value);

/** Only the keys that were touched, so that whatever else has been added meanwhile stays. */
function changesTo(before: Metadata, rows: Row[]): Metadata {
  const typed = rows
    .map(([key, text]): Row => [Object.hasOwn(before, key) ? key : key.trim(), text])
    .filter(([key, text]) => key || text);
  const keys = typed.map(([key]) => key);
  if (keys.includes(''))
    throw new Error(t('A value has no key. Give it one, or remove its row.', '有一个值没有键。请填写键名或删除该行。'));
  const twice = keys.find((key, index) => keys.indexOf(key) < index);
  if (twice)
    throw new Error(
      t(`The key “${twice}” is there twice. Rename or remove one.`, `键“${twice}”重复了，请重命名或删除其中一个。`),
    );
  const [broken] =
    typed.find(
      ([key, text]) =>
        Object.hasOwn(before, key) &&
        typeof before[key] === 'object' &&
        /^\s*[[{]/.test(text) &&
        readValue(text) === text,
    ) ?? [];
  if (broken) {
    throw new Error(
      t(
        `“${broken}” is no longer valid JSON, or holds a number that cannot be stored as typed. Mend it, or put it in quotes.`,
        `“${broken}”不再是有效的 JSON，或含有无法原样保存的数字。请修正，或加上引号。`,
      ),
    );
  }
  return Object.fromEntries([
    ...Object.keys(before).flatMap((key) => (keys.includes(key) ? [] : [[key, null]])),
    ...typed.flatMap(([key, text]) =>
      Object.hasOwn(before, key) && textOf(before[key]) === text ? [] : [[key, readValue(text)]],
    ),
  ]);
}

function Rows({ value: rows, onChange }: { value: Row[]; onChange(rows: Row[]): void }) {
  return (
    <>
      {rows.map(([key, text], index) => (
        <div className="metadata-row" key={index}>
          <Input
            code
            aria-label={t(`Key ${index + 1}`, `键 ${index + 1}`)}
            placeholder={t('key', '键')}
            value={key}
            onChange={(key) => onChange(rows.with(index, [key, text]))}
          />
          <Input
            code
            aria-label={t(`Value ${index + 1}`, `值 ${index + 1}`)}
            placeholder={t('text or JSON', '文本或 JSON')}
            value={text}
            onChange={(text) => onChange(rows.with(index, [key, text]))}
          />
          <IconButton
            icon={X}
            label={t(`Remove ${key}`, `删除 ${key}`)}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button tone="quiet" icon={Plus} className="start" onClick={() => onChange([...rows, ['', '']])}>
        {t('Add a key', '添加键')}
      </Button>
    </>
  );
}

export function MetadataPart({ task }: { task: Task }) {
  const rows = Object.entries(task.metadata).map(([key, value]): Row => [key, textOf(value)]);
  if (rows.length === 0 && !isFinished(task.status)) return null;
  return (
    <Editable<Row[]>
      isSection
      task={task}
      name="metadata"
      label={t('Metadata', '元数据')}
      isLocked={!isFinished(task.status)}
      read={() => (rows.length > 0 ? rows : [['', '']])}
      write={(typed, base) => ({ metadata: changesTo(base.metadata, typed) })}
      editor={(control) => <Rows {...control} />}
    >
      {rows.length === 0 && <p className="muted">{t('None', '无')}</p>}
      <dl className="facts mono">
        {rows.map(([key, text]) => (
          <Fragment key={key}>
            <dt>{key}</dt>
            <dd>{text}</dd>
          </Fragment>
        ))}
      </dl>
    </Editable>
  );
}
