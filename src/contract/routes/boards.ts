import { z } from 'zod';
import {
  Board,
  BoardChanges,
  BoardHealth,
  BoardSuggestion,
  NewBoard,
  NewTrial,
  StartWarning,
  Trial,
} from '../board.ts';
import { Budget, BudgetChanges } from '../budget.ts';
import { fields, ModelName } from '../input.ts';
import { Plan } from '../plan.ts';
import { Task } from '../task.ts';
import { Sentence } from '../text.ts';
import { Flag, Nothing, pageOf, type Route } from './route.ts';

export const boardRoutes = {
  listBoards: { method: 'GET', path: '/api/boards', summary: 'List the boards', result: pageOf(Board) },
  createBoard: {
    method: 'POST',
    path: '/api/boards',
    summary: 'Make a board',
    query: fields({ reuse: Flag.describe("Return the folder's board if it has one.") }),
    body: NewBoard,
    result: Board,
    status: 201,
  },
  getBoard: { method: 'GET', path: '/api/boards/:id', summary: 'Get a board', result: Board },
  changeBoard: {
    method: 'PATCH',
    path: '/api/boards/:id',
    summary: 'Change, pause or archive a board',
    body: BoardChanges,
    result: Board,
  },
  startWarnings: {
    method: 'GET',
    path: '/api/boards/:id/warnings',
    summary: 'What tasks that start now would not see',
    result: pageOf(StartWarning),
  },
  suggestBoard: {
    method: 'GET',
    path: '/api/board-suggestion',
    summary: 'Propose a board for a repository',
    query: fields({ folder: z.string().optional().describe('Default: where the server was started.') }),
    result: z.object({ suggestion: BoardSuggestion.nullable() }),
  },
  boardHealth: {
    method: 'GET',
    path: '/api/boards/:id/health',
    summary: 'Whether its folder is there, and which checks are red on the target or flaky',
    result: BoardHealth,
  },
  startTrial: {
    method: 'POST',
    path: '/api/trials',
    summary: "Run the set-up and the checks on the target's tip, with no model. It changes no board",
    body: NewTrial,
    result: Trial,
    status: 201,
  },
  getTrial: { method: 'GET', path: '/api/trials/:id', summary: 'A trial, as far as it has come', result: Trial },
  stopTrial: {
    method: 'DELETE',
    path: '/api/trials/:id',
    summary: 'Stop a trial, and forget it',
    result: z.object({}),
  },
  runExample: {
    method: 'POST',
    path: '/api/example',
    summary: 'Run the bundled example on a new board, with scripted replies',
    body: Nothing,
    result: Board,
    status: 201,
  },

  submitPlan: {
    method: 'POST',
    path: '/api/boards/:id/plans',
    summary: "Make and start a plan's tasks, or resume the plan of that name",
    query: fields({
      again: Flag.describe('Start anew instead of resuming.'),
      fresh: Flag.describe('If the name is taken, add a number to it, and leave that plan alone.'),
      for_task: z.string().optional().describe('The task that the plan is a decomposition of. It runs last.'),
      model: ModelName.optional().describe('For the tasks that name no model.'),
      file: z.string().optional().describe("The full path of the plan's file, for warnings."),
      from_checkout: Flag.describe("Start from the branch that is checked out, instead of the board's target."),
    }),
    body: Plan,
    result: pageOf(Task).extend({
      goal: Task.nullable().describe("The card for the plan's own checks."),
      plan_id: z.string(),
      target: z.string(),
      resumed: z.boolean(),
      warnings: z.array(Sentence),
    }),
    status: 201,
  },
  getPlan: {
    method: 'GET',
    path: '/api/plans/:id',
    summary: "A plan's tasks, and whether any will move without a person",
    result: z.object({
      id: z.string(),
      name: z.string(),
      active: z.boolean(),
      budget: z.object(Budget.shape),
      tasks: z.array(Task),
      goal: Task.nullable(),
    }),
  },
  changePlan: {
    method: 'PATCH',
    path: '/api/plans/:id',
    summary: "Change a plan's budget, until it is submitted again",
    body: fields({ budget: BudgetChanges }),
    result: z.object({ budget: z.object(Budget.shape) }),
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
} as const satisfies Record<string, Route>;
