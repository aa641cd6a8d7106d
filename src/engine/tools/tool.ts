import type { z } from 'zod';
import type { Tx } from '../../platform/db/database.ts';
import type { AgentSettings } from '../agent/settings.ts';
import type { RunContext } from '../runs/context.ts';
import type { ModelWork } from '../runs/run.ts';
import type { Call, ToolResult } from '../sessions/entry.ts';

export interface ToolContext {
  context: RunContext;
  settings: AgentSettings;
  call: Call;
  /** How much of its output a tool may return. Less for a model with a small window. */
  maxOutputBytes: number;
}

interface Described<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input> & Pick<z.ZodObject, 'shape'>;
  /** What the model is shown instead, for a tool whose own server checks the arguments. */
  schema?: object;
  /** The one line by which a person knows the call. */
  detail(input: Input): string;
  /** The detail is written for a person, who is shown all of it. */
  isProse?: boolean;
  /** Default: all but verifiers and planners. */
  offeredTo?: ModelWork['kind'][] | ((work: ModelWork) => boolean);
  /** The tool in an agent's `tools` that it comes with. Default: itself. */
  partOf?: string;
  /** Another tool whose power this call has, and whose approval it therefore needs. */
  standsFor?(input: Input): string | undefined;
  /** The file that the call reads or changes. The rules of its folder come with the result. */
  touches?(input: Input): string;
  /** The change that the call would make to a file, for the person who is asked to approve it. */
  diff?(input: Input, context: ToolContext): Promise<string>;
}

/** The effect decides whether calls may overlap, and what becomes of one that a crash cut off. */
export type Tool<Input = unknown> = Described<Input> &
  (
    | {
        /**
         * `read` runs beside other reads, and again after a crash. `repeatable` runs alone, and again after
         * a crash. `once` runs alone, and after a crash the model is told that the outcome is unknown.
         */
        effect: 'read' | 'repeatable' | 'once';
        run(input: Input, context: ToolContext): Promise<ToolResult>;
      }
    | {
        /** Commits together with its result, so it has either happened wholly or not at all. */
        effect: 'database';
        run(input: Input, context: ToolContext, tx: Tx): Promise<ToolResult>;
      }
    | {
        /** It may park the run, and then runs again. What it returns commits together with its result. */
        effect: 'waiting';
        run(input: Input, context: ToolContext): Promise<(tx: Tx) => Promise<ToolResult>>;
      }
    | {
        /** The call is a question, and its result is a person's answer. */
        effect: 'question';
        options(input: Input): string[];
      }
  );

export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool as Tool;
}

export const EVERYONE: ModelWork['kind'][] = ['agent', 'chat', 'sub_agent', 'verifier', 'planner'];
