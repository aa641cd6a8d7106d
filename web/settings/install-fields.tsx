// The install of a board or a plan: its command and, tucked away, its inputs.
import { type Install, partsOfInstall } from '../../src/contract/plan.ts';
import { Fold } from '../ui/fold.tsx';
import { Field, TextArea, toLines } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { fieldProblem } from '../ui/problem.tsx';

const MOST_ROWS = 10;

/** Not every browser fits the box to its text. */
export const rowsFor = (text: string) => Math.min(text.split('\n').length, MOST_ROWS);

export interface TypedInstall {
  run: string;
  inputs: string;
}

export function typedInstall(install: Install | null | undefined): TypedInstall {
  const { run, inputs = [] } = partsOfInstall(install ?? '');
  return { run, inputs: inputs.join('\n') };
}

export function toInstall(typed: TypedInstall): Install | null {
  const [run, inputs] = [typed.run.trim(), toLines(typed.inputs)];
  return run && inputs.length > 0 ? { run, inputs } : run || null;
}

interface Props {
  value: TypedInstall;
  onChange(value: TypedInstall): void;
  placeholder?: string;
  error: unknown;
}

export function InstallFields({ value, onChange, placeholder, error }: Props) {
  const { run, inputs } = value;
  const inputsProblem = fieldProblem(error, 'install.inputs');
  return (
    <div className="stack tight">
      <Field
        label={t('Install command', '安装命令')}
        hint={t(
          'Installs the dependencies once, for all tasks, and again when they change.',
          '只安装一次依赖，供所有任务共用；依赖变化时才重新安装。',
        )}
        problem={inputsProblem ? undefined : fieldProblem(error, 'install')}
      >
        <TextArea
          code
          rows={rowsFor(run)}
          placeholder={placeholder}
          value={run}
          onChange={(run) => onChange({ run, inputs })}
        />
      </Field>
      {run.trim() && (
        // A closed fold would hide the problem, so a new one opens it.
        <Fold
          key={inputsProblem}
          summary={t('When to install again', '何时重新安装')}
          startsOpen={!!(inputs || inputsProblem)}
        >
          <Field
            label={t('When these files change', '当这些文件变化时')}
            hint={t(
              'Paths or globs from the top of the repository, one a line. Empty means the lockfiles, the manifests and the package managers’ settings.',
              '从仓库顶层算起的路径或通配模式，每行一个。留空则为锁文件、清单文件和包管理器的配置。',
            )}
            problem={inputsProblem}
          >
            <TextArea code rows={rowsFor(inputs)} value={inputs} onChange={(inputs) => onChange({ run, inputs })} />
          </Field>
        </Fold>
      )}
    </div>
  );
}
