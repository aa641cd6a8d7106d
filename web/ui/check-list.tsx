import { Plus, X } from 'lucide-react';
import { type Check, checkText, commandsOf } from '../../src/contract/receipt.ts';
import { Button, IconButton } from './button.tsx';
import { Select, TextArea } from './form.tsx';
import { t } from './preferences.ts';

export interface TypedCheck {
  kind: string;
  text: string;
}

const blank: TypedCheck = { kind: 'shell', text: '' };
const kinds = { shell: t('Command', '命令'), semantic: t('Statement', '陈述') };

export const typedChecks = (checks: Check[]): TypedCheck[] =>
  checks.map((check) => ({ kind: 'shell' in check ? 'shell' : 'semantic', text: checkText(check) }));

/** A command keeps the timeout that it had, or that the command in its place had. */
export function toChecks(rows: TypedCheck[], earlier: Check[] = []) {
  return rows.flatMap(({ kind, text: typed }, index): object[] => {
    const text = typed.trim();
    if (!text || kind === 'semantic') return text ? [{ semantic: text }] : [];
    const [same] = commandsOf([
      ...earlier.filter((check) => checkText(check) === text),
      ...earlier.slice(index, index + 1),
    ]);
    return [{ shell: text, timeout_seconds: same?.timeout_seconds }];
  });
}

/** Each check is a box of its own, since one may have several lines. */
export function CheckList({
  value,
  onChange,
  id,
}: {
  value: TypedCheck[];
  onChange(value: TypedCheck[]): void;
  id?: string;
}) {
  const rows = value.length > 0 ? value : [blank];
  return (
    <div className="stack tight">
      {rows.map(({ kind, text }, index) => (
        <div className="row check-row" key={index}>
          <TextArea
            code={kind === 'shell'}
            id={index === 0 ? id : undefined}
            rows={1}
            aria-label={t(`Check ${index + 1}`, `检查 ${index + 1}`)}
            placeholder={
              kind === 'shell'
                ? t('A command that must pass', '必须通过的命令')
                : t('What an independent verifier must find true', '须由独立验证者确认的事实')
            }
            value={text}
            onChange={(text) => onChange(rows.with(index, { kind, text }))}
          />
          <Select
            aria-label={t(`Kind ${index + 1}`, `类型 ${index + 1}`)}
            options={kinds}
            value={kind}
            onChange={(kind) => onChange(rows.with(index, { kind, text }))}
          />
          {(text || index > 0) && (
            <IconButton
              icon={X}
              label={t('Remove this check', '移除此检查')}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            />
          )}
        </div>
      ))}
      {rows.at(-1)?.text && (
        <Button tone="quiet" icon={Plus} className="start" onClick={() => onChange([...rows, blank])}>
          {t('Add a check', '添加检查')}
        </Button>
      )}
    </div>
  );
}
