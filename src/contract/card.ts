import { z } from 'zod';
import { Task } from './task.ts';

const SHOWN_CHARACTERS = 300;

const shared = {
  ...({ id: true, number: true, key: true, title: true, status: true, archived: true, priority: true } as const),
  ...({
    after: true,
    agent: true,
    model: true,
    attempts: true,
    waiting: true,
    retry_at: true,
    activity: true,
  } as const),
  ...({ spent: true, diagnostics: true, recheck_at: true, version: true, status_since: true } as const),
};

/** What the board shows of a task. */
export const Card = Task.pick(shared)
  .extend({
    error: z
      .object({
        code: z.string(),
        message: z.string(),
        last_line: z.string().describe("Of a failed command's output."),
      })
      .nullable(),
    checked: z.boolean().describe('Muster ran checks on its work, and they passed.'),
  })
  .meta({ id: 'Card' });
export type Card = z.infer<typeof Card>;

export function cardOf(task: Task): Card {
  const { error, waiting, activity } = task;
  const short = (text: string) => text.slice(0, SHOWN_CHARACTERS).toWellFormed();
  const same = Object.fromEntries(Object.keys(shared).map((name) => [name, task[name as keyof typeof shared]]));
  const lastLine = error?.code === 'command_failed' ? String(error.output).split('\n').at(-1) : undefined;
  return {
    ...(same as Pick<Task, keyof typeof shared>),
    waiting: waiting && { ...waiting, message: short(waiting.message) },
    activity: activity && { ...activity, detail: short(activity.detail) },
    error: error && { code: error.code, message: short(error.message), last_line: short(lastLine ?? '') },
    checked: task.verification?.passed ?? false,
  };
}

/** Whether the task will stay as it is until a person acts. */
export function needsPerson(task: Pick<Card, 'archived' | 'status' | 'waiting' | 'diagnostics'>): boolean {
  const { archived, status, waiting, diagnostics } = task;
  if (archived) return false;
  const waitsForPerson = !!waiting && waiting.reason !== 'dependency' && waiting.reason !== 'rate_limit';
  return waitsForPerson || status === 'failed' || (status !== 'running' && diagnostics.length > 0);
}
