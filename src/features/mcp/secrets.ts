// The values of a server's variables and headers go in and never come out.

import { invalidField } from '../../contract/input.ts';
import { HIDDEN_VALUE, type McpDefinition } from '../../contract/mcp.ts';
import { say } from './phrases.ts';

type Field = 'env' | 'headers';

const isSecret = (value: string) => !value.includes('${');

function mapValues(definition: McpDefinition, change: (value: string, key: string, field: Field) => string) {
  const mapped = (field: Field) =>
    definition[field] && {
      [field]: Object.fromEntries(
        Object.entries(definition[field]).map(([key, value]) => [key, change(value, key, field)]),
      ),
    };
  return { ...definition, ...mapped('env'), ...mapped('headers') };
}

export const withSecretsHidden = (definition: McpDefinition): McpDefinition =>
  mapValues(definition, (value) => (isSecret(value) ? HIDDEN_VALUE : value));

/** A hidden value under a new name is the one whose name has gone. If that is not clear, nothing is guessed. */
export function withSecretsOf(stored: McpDefinition, sent: McpDefinition): McpDefinition {
  return mapValues(sent, (value, key, field) => {
    if (!value.includes(HIDDEN_VALUE.slice(0, 2))) return value;
    const [before, after] = [new Map(Object.entries(stored[field] ?? {})), new Map(Object.entries(sent[field] ?? {}))];
    const gone = [...before].filter(([name, value]) => isSecret(value) && !after.has(name));
    const come = [...after].filter(([name, value]) => value === HIDDEN_VALUE && !before.has(name));
    const secret = before.get(key) ?? (gone.length === 1 && come.length === 1 ? gone[0]?.[1] : undefined);
    if (secret === undefined || value !== HIDDEN_VALUE) throw invalidField([field], say.unknownSecret({ key }));
    return secret;
  });
}
