// The HTTP API as data. The server, its OpenAPI document and the typed client are all made from this table.
import { z } from 'zod';
import { Board, NewBoard, ProviderPause } from './board.ts';
import { MusterEvent } from './events.ts';
import { fields, text } from './input.ts';
import { ModelName, Plan } from './plan.ts';
import { Comment, NewTask, Task } from './task.ts';

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With `:name` for each parameter. */
  path: string;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  result: z.ZodType;
  status?: 201;
}

const listOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next_cursor: z.string().nullable() });
const Flag = z.stringbool().optional();
const paging = {
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'Pass the "next_cursor" of the previous page.')
    .optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(200),
};
const Nothing = fields({});

const command = <const Name extends string, Body extends z.ZodType>(name: Name, summary: string, body: Body) =>
  ({ method: 'POST', path: `/api/tasks/:id/${name}`, summary, body, result: Task }) as const;

export const routes = {
  status: {
    method: 'GET',
    path: '/api/status',
    summary: 'The state of the dispatcher',
    result: z.object({
      pid: z.int(),
      version: z.string(),
      slots: z.int(),
      busy_slots: z.int(),
      pauses: z.array(ProviderPause),
      last_event_id: z.int(),
    }),
  },
  resumeProvider: {
    method: 'POST',
    path: '/api/providers/:name/resume',
    summary: "End a provider's pause now",
    body: Nothing,
    result: z.object({ was_paused: z.boolean() }),
  },

  listBoards: { method: 'GET', path: '/api/boards', summary: 'List the boards', result: listOf(Board) },
  createBoard: {
    method: 'POST',
    path: '/api/boards',
    summary: 'Make a board',
    query: fields({ reuse: Flag.describe("Return the folder's board if it has one.") }),
    body: NewBoard,
    result: Board,
    status: 201,
  },

  submitPlan: {
    method: 'POST',
    path: '/api/boards/:id/plans',
    summary: "Make and start a plan's tasks, or resume the plan of that name",
    query: fields({
      again: Flag.describe('Start anew instead of resuming.'),
      model: ModelName.optional().describe('For the tasks that name no model.'),
      file: z.string().optional().describe("The full path of the plan's file, for warnings."),
      from_checkout: Flag.describe("Start from the branch that is checked out, instead of the board's target."),
    }),
    body: Plan,
    result: listOf(Task).extend({
      plan_id: z.string(),
      target: z.string(),
      resumed: z.boolean(),
      warnings: z.array(z.string()),
    }),
    status: 201,
  },
  getPlan: {
    method: 'GET',
    path: '/api/plans/:id',
    summary: "A plan's tasks, and whether any will move without a person",
    result: z.object({ id: z.string(), name: z.string(), active: z.boolean(), tasks: z.array(Task) }),
  },
  workPlan: {
    method: 'POST',
    path: '/api/plans/:id/work',
    summary: 'Have this process work the plan. "muster run" works only the plans that it is given',
    body: Nothing,
    result: z.object({}),
  },
  interruptPlan: {
    method: 'POST',
    path: '/api/plans/:id/interrupt',
    summary: "Stop a plan's tasks at their next step, until it is submitted again",
    body: Nothing,
    result: z.object({}),
  },

  listTasks: {
    method: 'GET',
    path: '/api/boards/:id/tasks',
    summary: "List a board's tasks",
    query: fields(paging),
    result: listOf(Task),
  },
  createTask: {
    method: 'POST',
    path: '/api/boards/:id/tasks',
    summary: 'Make a task',
    body: NewTask,
    result: Task,
    status: 201,
  },
  getTask: { method: 'GET', path: '/api/tasks/:id', summary: 'Get a task', result: Task },
  specify: command('specify', 'Move a task from triage to the backlog', Nothing),
  start: command('start', 'Start a task', Nothing),
  block: command(
    'block',
    'Stop a task at its next step',
    fields({ reason: text(z.string().trim().min(1).max(10_000)).optional() }),
  ),
  unblock: command('unblock', 'Let a blocked task go on', Nothing),
  cancel: command(
    'cancel',
    'Stop a task at once',
    fields({
      strategy: z.literal('immediate', 'Only the "immediate" strategy is supported by this version.').optional(),
    }),
  ),
  retry: command('retry', 'Try a task again. A completed one needs "text": what should change', Comment.partial()),
  archive: command('archive', 'Archive a task, cancelling it if it is started', Nothing),
  restore: command('restore', 'Bring a task back from the archive', Nothing),
  link: { method: 'PUT', path: '/api/tasks/:id/after/:parent', summary: 'Add a dependency', result: Task },
  unlink: { method: 'DELETE', path: '/api/tasks/:id/after/:parent', summary: 'Remove a dependency', result: Task },
  comment: { ...command('comments', 'Comment on a task. Its agent reads it at its next step', Comment), status: 201 },
  taskEvents: {
    method: 'GET',
    path: '/api/tasks/:id/events',
    summary: "List a task's events",
    query: fields(paging),
    result: listOf(MusterEvent),
  },
} as const satisfies Record<string, Route>;

export type Routes = typeof routes;
export type RouteName = keyof Routes;

type ParameterNames<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Name | ParameterNames<Rest>
  : Path extends `${string}:${infer Name}`
    ? Name
    : never;

export type PathOf<Name extends RouteName> = Record<ParameterNames<Routes[Name]['path']>, string>;
export type QueryOf<Name extends RouteName> = Routes[Name] extends { query: infer Query } ? z.output<Query> : undefined;
export type BodyOf<Name extends RouteName> = Routes[Name] extends { body: infer Body } ? z.output<Body> : undefined;
export type ResultOf<Name extends RouteName> = z.output<Routes[Name]['result']>;
