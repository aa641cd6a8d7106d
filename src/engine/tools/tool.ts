import type { z } from 'zod';
import type { Attachment } from '../../contract/attachment.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { Run } from '../runs/run.ts';
import type { Call, Entry, ToolResult } from '../sessions/entry.ts';

import type { WorkspaceContext } from '../workspaces/context.ts';
import type { Sandbox } from '../workspaces/sandbox.ts';

/** What a call is given. A tool that needs more, such as the boards, gets that where it is made. */
export interface ToolContext {
  run: Run;
  agent: { id: string; name: string };
  call: Call;
  /** The conversation so far. */
  entries: readonly Entry[];
  sandbox: Sandbox;

  signal: AbortSignal;
  /** Stores a picture for the result to name. Nothing is returned if the bytes are none. */
  keepPicture(name: string, bytes: Buffer): Promise<Attachment | undefined>;
  /** How much of its output a tool may return. Less for a model with a small window. */
  maxOutputBytes: number;
}

/** A call that parks its run takes part in running it. */
export interface WaitingContext extends ToolContext {
  context: WorkspaceContext;
  toolbox: Toolbox;
}

/** What an agent may call, and which of that waits for a person. */
export interface Toolbox {
  tools: Tool[];
  approve: string[];
}

export const needsApproval = ({ approve }: Toolbox, tool: Tool, input: unknown) =>
  approve.some((name) => [tool.name, tool.standsFor?.(input)].includes(name));

/** `reading` changes nothing, `commands` run in the sandbox, `person` reaches a person, `chat` and `planning` are for chats, and `working` is the rest. */
export type ToolGroup = 'reading' | 'commands' | 'working' | 'person' | 'chat' | 'planning';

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
  /** A kind of run takes whole groups. It may also name single tools. */
  group?: ToolGroup;
  /** Narrows its group. It is asked at each step. */
  isAvailable?(run: Run): boolean;
  /** What of the workspace must be there: its files, or those with their install and `setup`. */
  needs?: 'files' | 'set_up';
  /** A `read` that ends before a person could see it begin. Its start is stored with its end, which saves a commit. */
  isQuick?: boolean;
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
        /** The tool may park the run, and then runs again. What it returns commits together with its result. */
        effect: 'waiting';
        run(input: Input, context: WaitingContext): Promise<(tx: Tx) => Promise<ToolResult>>;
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
