// The tools with which agents write and read tasks. A task's agent sees its own board, and a chat sees them all.

import { z } from 'zod';
import { MusterError } from '../../contract/errors.ts';
import { listOf, parseInput } from '../../contract/input.ts';
import { priorities } from '../../contract/plan.ts';
import { checkText } from '../../contract/receipt.ts';
import { NewTask, statuses, type Task } from '../../contract/task.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { ToolError } from '../../engine/sessions/tool-error.ts';
import { defineTool, type Tool, type ToolContext } from '../../engine/tools/tool.ts';
import type { Reader } from '../../platform/db/database.ts';
import type { Agents } from '../agents/agents.ts';
import type { BoardRecord, Boards } from '../boards/boards.ts';
import type { Editing } from './editing.ts';
import { listTasks, type TaskRecord, tasksById } from './tasks.ts';
import { viewTasks } from './views.ts';

const MOST_LISTED = 100;

const BoardName = z.string().optional().describe('Its name. Needed only in a chat, when there are several.');
const TaskNumber = z.preprocess((value) => Number(String(value).replace('#', '')), z.int().min(1).max(1e9));

async function taskNumbered(reader: Reader, board: BoardRecord, number: number): Promise<TaskRecord> {
  const [task] = await listTasks(reader, { boardId: board.id, number });
  if (!task) throw new ToolError(`"${board.name}" has no task #${number}. Use list_tasks to see them.`);
  return task;
}

function factsForModel(task: Unrendered<Task>) {
  const { number, title, status, waiting, error, verification, branch, landed, description, run, checks } = task;
  const { result, metadata } = task;
  const checked = verification && { passed: verification.passed, reason: verification.reason };
  return {
    number,
    title,
    status,
    waiting: waiting?.message,
    error: error?.message,
    checked,
    branch,
    checks: checks.map(checkText),
    landed,
    result,
    metadata,
    run,
    description,
  };
}

export function boardTools(engine: Engine, boards: Boards, editing: Editing, agents: Agents): Tool[] {
  async function boardFor(reader: Reader, name: string | undefined, { run }: ToolContext): Promise<BoardRecord> {
    const all = (await boards.list(reader)).filter(({ id, settings }) =>
      run.boardId ? id === run.boardId : !settings.archived,
    );
    const fitting = name
      ? all.filter((board) => board.id === name || board.name.toLowerCase() === name.trim().toLowerCase())
      : all;
    if (fitting.length === 1) return fitting[0] as BoardRecord;
    if (all.length === 0) throw new ToolError('There is no board. Ask the person to make one.');
    throw new ToolError(
      `Give "board" as one of: ${all.map(({ name, id }) => `${JSON.stringify(name)} (${id})`).join(', ')}.`,
    );
  }

  const createTask = defineTool({
    name: 'create_task',
    effect: 'database',
    group: 'working',
    description:
      "Add a task to a board's backlog, where it waits until a person starts it. Use it for work on a project, or for follow-up work that is not yours to do now.",
    input: z.object({
      title: z.string(),
      description: z
        .string()
        .optional()
        .describe('All that its agent needs, since that sees nothing of this conversation.'),
      checks: listOf(z.string()).optional().describe("Shell commands that must pass. Default: the board's."),
      after: listOf(TaskNumber).optional().describe('The numbers of the tasks that it depends on.'),
      priority: z.enum(priorities).optional(),
      agent: z.string().optional().describe("An agent's name. Default: the default agent."),
      board: BoardName,
    }),
    detail: ({ title }) => title,
    async run({ board: name, after = [], agent, ...written }, toolContext, tx) {
      const board = await boardFor(tx, name, toolContext);
      const parents: string[] = [];
      for (const number of after) parents.push((await taskNumbered(tx, board, number)).id);
      let input: NewTask;
      try {
        input = parseInput(NewTask, { ...written, after: parents, agent: agent ? agents.named(agent).id : undefined });
      } catch (error) {
        throw error instanceof MusterError ? new ToolError(error.message) : error;
      }
      const { number } = await editing.create(tx, board, input);
      return { text: `Added #${number} to the backlog of "${board.name}". It runs once a person starts it.` };
    },
  });

  const list = defineTool({
    name: 'list_tasks',
    effect: 'read',
    group: 'working',
    description: "List a board's latest tasks, with their numbers and statuses.",
    input: z.object({ status: z.enum(statuses).optional(), board: BoardName }),
    detail: ({ status, board }) => [board, status].filter(Boolean).join(' '),
    async run({ status, board: name }, toolContext) {
      const { db } = engine;
      const board = await boardFor(db, name, toolContext);
      const tasks = await listTasks(db, { boardId: board.id, status: status && [status], archived: false });
      const lines = tasks
        .slice(-MOST_LISTED)
        .map(({ number, status, spec }) => `#${number} ${status} ${JSON.stringify(spec.title.slice(0, 120))}`);
      return {
        text: [
          `"${board.name}" has ${tasks.length}${tasks.length > lines.length ? `, of which the last ${lines.length} are` : ''}:`,
          ...lines,
        ].join('\n'),
      };
    },
  });

  const get = defineTool({
    name: 'get_task',
    effect: 'read',
    group: 'working',
    description: "Get a task's status, result, checks and description.",
    input: z.object({ number: TaskNumber, board: BoardName }),
    detail: ({ number }) => `#${number}`,
    async run({ number, board: name }, toolContext) {
      const record = await taskNumbered(engine.db, await boardFor(engine.db, name, toolContext), number);
      const [task] = (await viewTasks(engine, [record])) as [Unrendered<Task>];
      const after = (await tasksById(engine.db, task.after)).map((parent) => parent.number);
      const [text, room] = [
        JSON.stringify({ after, ...factsForModel(task) }),
        Math.floor(toolContext.maxOutputBytes / 3),
      ];
      return { text: text.length > room ? `${text.slice(0, room)}\n[Cut for length.]` : text };
    },
  });

  return [createTask, list, get];
}
