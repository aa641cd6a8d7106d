// Between a tool's schema and what models really send.

import type { LanguageModelV3FunctionTool } from '@ai-sdk/provider';
import { z } from 'zod';
import { problemOf } from '../../contract/errors.ts';
import { check, describeProblem, nearest } from '../../contract/input.ts';
import { excessIn } from '../../contract/limits.ts';
import type { Call } from '../sessions/entry.ts';
import type { Tool } from './tool.ts';

const declarations = new WeakMap<Tool, LanguageModelV3FunctionTool>();

export function declarationOf(tool: Tool): LanguageModelV3FunctionTool {
  let declaration = declarations.get(tool);
  if (!declaration) {
    const { properties, required } = z.toJSONSchema(tool.input, {
      target: 'draft-7',
      override({ jsonSchema }) {
        // These keywords are noise to a model, and are refused by some servers.
        delete jsonSchema.propertyNames;
        if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      },
    });
    const inputSchema = (tool.schema ?? {
      type: 'object',
      properties,
      required,
    }) as LanguageModelV3FunctionTool['inputSchema'];
    declaration = { type: 'function', name: tool.name, description: tool.description, inputSchema };
    declarations.set(tool, declaration);
  }
  return declaration;
}

/** The arguments as an object, if they are one. Some servers encode them twice. */
export function parseArguments(input: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(input.trim() || '{}');
    if (typeof value === 'string') return parseArguments(value);
    return typeof value === 'object' && value !== null && !Array.isArray(value) && !excessIn(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Models send null for "not given", and a list or an object as the text of its JSON. */
function asMeant(given: Record<string, unknown>, tool: Tool): Record<string, unknown> {
  const { properties = {} } = declarationOf(tool).inputSchema;
  const entries = Object.entries(given).flatMap(([name, value]) => {
    const isEncoded =
      typeof value === 'string' &&
      /^\s*[[{]/.test(value) &&
      ['array', 'object'].includes(Object(properties[name]).type);
    const meant = isEncoded && !problemOf(() => JSON.parse(value)) ? JSON.parse(value) : value;
    return value === null && !tool.schema ? [] : [[name, meant]];
  });
  return Object.fromEntries(entries);
}

export type Request = { tool: Tool; input: unknown; refusal?: undefined } | { tool?: undefined; refusal: string };

export function readRequest(tools: Tool[], call: Call, replyWasCutOff: boolean): Request {
  const names = tools.map(({ name }) => name);
  const tool = tools.find(({ name }) => name === call.name.toLowerCase());
  if (!tool) {
    const meant = nearest(call.name, names);
    return {
      refusal: `There is no tool "${call.name}".${meant ? ` Did you mean "${meant}"?` : ''} The tools are: ${names.join(', ')}.`,
    };
  }
  const usage = () =>
    Object.entries(tool.input.shape).map(([name, type]) => (type.safeParse(undefined).success ? `${name}?` : name));
  const refuse = (problem: string) => ({
    refusal: `${problem} Nothing was run. Call ${tool.name} again with {${usage().join(', ')}}.`,
  });
  const cutOff = 'Your reply reached the output limit in the middle of this call; do it in smaller pieces.';

  const given = parseArguments(call.input);
  if (!given) return refuse(replyWasCutOff ? cutOff : 'The arguments are not a valid JSON object.');
  const checked = check(tool.input, asMeant(given, tool));
  if (!checked.problems) return { tool, input: checked.value };
  return refuse(replyWasCutOff ? cutOff : `Invalid arguments. ${checked.problems.map(describeProblem).join(' ')}`);
}
