import { z } from 'zod';
import { Budget, BudgetChanges, Dollars } from './budget.ts';
import { fields, listOf, text } from './input.ts';
import { landModes } from './landing.ts';
import { CheckInput, CopyList, Land, Script, ToolList } from './plan.ts';
import { Check } from './receipt.ts';
import { Time } from './task.ts';

export const Board = z
  .object({
    id: z.string(),
    name: z.string(),
    repo: z.string().nullable().describe("The user's folder. Null when the board keeps its files in the home."),
    private_repo: z.string().nullable().describe('Where the commits are kept when `repo` is not a git repository.'),
    target: z.string(),
    setup: z.string().nullable(),
    copy: z.array(z.string()),
    checks: z.array(Check).describe('For a task that is made on its own and names none. No landing may break them.'),
    land: z.enum(landModes).describe('Unless a plan says otherwise.'),
    approve: z.array(z.string()).describe('Tools that wait for a person, in every task.'),
    budget: z.object(Budget.shape).describe('For each task, where neither it, its plan nor its agent says otherwise.'),
    daily_cost_usd: z.number().nullable().describe("For all its tasks together, by the server's day."),
    slots: z.int().nullable().describe('How many of its runs work at once, on all hosts together. Null is any number.'),
    paused: z.boolean(),
    archived: z.boolean(),
    scripted: z.boolean().describe('It holds the bundled example, whose replies are scripted.'),
    created_at: Time,
  })
  .meta({ id: 'Board' });
export type Board = z.infer<typeof Board>;

const Name = text(z.string().trim().min(1).max(200));
const settings = {
  setup: Script.nullish(),
  copy: CopyList.optional(),
  checks: listOf(CheckInput).optional(),
  land: Land.optional(),
  approve: ToolList.optional(),
  budget: BudgetChanges.optional(),
  daily_cost_usd: Dollars.nullish(),
  slots: z.int().min(1).max(10_000).nullish(),
};

export const NewBoard = fields({ name: Name, repo: text(z.string().trim().min(1)).nullish(), ...settings });
export type NewBoard = z.output<typeof NewBoard>;

export const BoardChanges = fields(
  {
    name: Name.optional(),
    target: Name.optional(),
    ...settings,
    paused: z.boolean().optional().describe('Running tasks stop at their next step, and none starts.'),
    archived: z.boolean().optional().describe('An archived board is out of sight, and runs nothing.'),
  },
  { repo: "A board's folder cannot change. Make a new board for the other folder." },
);
export type BoardChanges = z.output<typeof BoardChanges>;

export const BoardSuggestion = z.object({
  name: z.string(),
  repo: z.string(),
  setup: z.string().nullable(),
  checks: z.array(z.string()),
});
export type BoardSuggestion = z.infer<typeof BoardSuggestion>;

export const StartWarning = z.object({
  code: z.enum(['no_sandbox', 'nothing_to_copy', 'submodules', 'uncommitted', 'not_a_repository']),
  message: z.string(),
  subject: z.string().describe('The files, the pattern or the folder that it is about.'),
});
export type StartWarning = z.infer<typeof StartWarning>;
