import { toolNames } from '../../src/contract/plan.ts';
import { useAgents } from '../data/agents.ts';
import { Checkbox, Select } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';

export const approvalLabel = t('Ask me before', '执行前需我批准');

export function ToolPicker({ value, onChange, id }: { value: string[]; onChange(tools: string[]): void; id?: string }) {
  return (
    <fieldset className="tool-picker" id={id} aria-label={approvalLabel}>
      {toolNames.map((tool) => (
        <Checkbox
          key={tool}
          checked={value.includes(tool)}
          onChange={(isOn) => onChange(toolNames.filter((name) => (name === tool ? isOn : value.includes(name))))}
        >
          <code>{tool}</code>
        </Checkbox>
      ))}
    </fieldset>
  );
}

/** `blank` labels the choice of none, if that is one. */
export function AgentPicker({ value, onChange, blank }: { value: string; onChange(id: string): void; blank?: string }) {
  const agents = useAgents();
  const gone = value && agents.length > 0 ? { [value]: t(`${value} (deleted)`, `${value}（已删除）`) } : {};
  const options = {
    ...(blank && { '': blank }),
    ...gone,
    ...Object.fromEntries(agents.map(({ id, name }) => [id, name])),
  };
  return <Select aria-label={t('Agent', '智能体')} options={options} value={value} onChange={onChange} />;
}
