// The tools with which a planner answers. A proposal that could not be started goes back to it with the reason.

import { z } from 'zod';
import { listOf, text } from '../../contract/input.ts';
import { CheckInput, line, Plan } from '../../contract/plan.ts';
import { type Check, checkText, commandsOf } from '../../contract/receipt.ts';
import type { Metadata } from '../../contract/task.ts';
import type { ToolResult } from '../../engine/sessions/entry.ts';
import { ToolError } from '../../engine/sessions/tool-error.ts';
import { LooseCheck, parsed, withoutNulls } from '../../engine/tools/loose-input.ts';
import { defineTool, type Tool, type ToolContext } from '../../engine/tools/tool.ts';
import { slug } from '../../engine/workspaces/branch.ts';
import type { Database } from '../../platform/db/database.ts';
import { quoted } from '../../platform/shell/programs.ts';
import type { Agents } from '../agents/agents.ts';
import { getTask } from '../tasks/tasks.ts';

const REFUSED = 'The proposal was not taken. Mend this, and send all of it again:';
const MOST_TASKS = 50;

const Notes = z.string().trim().optional().describe('For the person: what you assumed, and what you left out.');
const described = {
  title: z.string().describe('A few words, in the imperative.'),
  description: z.string().trim().min(1).describe('In Markdown. All that its agent needs.'),
};
const Checks = withoutNulls(listOf(LooseCheck));

/** A script or a target that the project lacks will do only if the work is to make it. */
function targetProbe(command: string, described: string): string | undefined {
  const [, script, target] = /^(?:(?:npm|pnpm|yarn|bun) run ([\w:-]+)|make (\w[\w-]*))(?=\s|$)/.exec(command) ?? [];
  const name = script ?? target;
  if (!name || described.includes(script ?? `make ${target}`)) return undefined;
  const look = script
    ? `grep -qsF ${quoted(`"${script}"`)} package.json`
    : `grep -qsw ${quoted(name)} [Mm]akefile GNUmakefile *.mk`;
  return `${look} || { echo ${quoted(`The project has no "${name}" to run, and no task is told to add it.`)}; exit 1; }`;
}

/** A command must parse, and the program that it starts with must exist where it will run. */
async function refuseUnrunnable(checks: Check[], described: string, { sandbox, signal }: ToolContext): Promise<void> {
  const problems: string[] = [];
  for (const command of new Set(commandsOf(checks).map(checkText))) {
    const program = /^[\p{L}\p{N}_.+-]+(?=\s|$)/u.exec(command)?.[0];
    const lookUp =
      program &&
      `command -v -- ${quoted(program)} >/dev/null || { echo ${quoted(`There is no program "${program}" here. If this is prose, make it a semantic check.`)}; exit 1; }`;
    const probe = [`bash -n -c ${quoted(command)} || exit 1`, lookUp, targetProbe(command, described)]
      .filter(Boolean)
      .join('\n');
    const { exitCode, output } = await sandbox.run(probe, { timeoutSeconds: 30, signal });
    if (exitCode !== 0) problems.push(`The check ${JSON.stringify(command)} cannot run. ${output}`);
  }
  if (problems.length > 0) throw new ToolError([REFUSED, ...problems].join('\n'));
}

const taken = (notes: string | undefined, metadata: Metadata): ToolResult => ({
  text: 'Proposed.',
  claim: { summary: notes ?? '', metadata },
});
export function proposalTools(db: Database, agents: Agents): Tool[] {
  const proposeTask = defineTool({
    name: 'propose_task',
    effect: 'repeatable',
    description: 'Propose the task. This ends your work, so call it by itself, once you have seen your other results.',
    input: z.object({ ...described, checks: Checks.describe('At least one.'), notes: Notes }),
    detail: ({ title }) => title,
    async run({ notes, ...written }, toolContext) {
      const task = parsed(
        z.object({ title: line(500), description: text(), checks: z.array(CheckInput).min(1) }),
        written,
        REFUSED,
      );
      await refuseUnrunnable(task.checks, task.description, toolContext);
      const { run } = toolContext;
      const own = (await getTask(db, run.taskId ?? '')).spec.checks;
      const checks = [...own, ...task.checks.filter((check) => !own.map(checkText).includes(checkText(check)))];
      return taken(notes, { task: { ...task, checks } });
    },
  });

  const ProposedTask = z.looseObject({
    key: text().describe('A short name, such as parse-csv.'),
    ...described,
    after: listOf(text()).optional().describe('The keys of the tasks whose work it needs.'),
    checks: Checks.optional(),
    agent: z.string().optional().describe('Default: the default agent.'),
  });

  const proposePlan = defineTool({
    name: 'propose_plan',
    effect: 'repeatable',
    description:
      'Propose the whole graph of tasks. This ends your work, so call it by itself, once you have seen your other results.',
    input: z.object({
      name: z.string().optional().describe('Two or three words, such as csv-export.'),
      tasks: withoutNulls(z.array(ProposedTask).min(1).max(MOST_TASKS)),
      checks: Checks.optional().describe('What must hold for all the work merged, if no single task can show it.'),
      notes: Notes,
    }),
    detail: ({ tasks }) => tasks.map(({ key }) => key).join(', '),
    async run({ name, tasks: proposed, checks, notes }, toolContext) {
      const { run } = toolContext;
      // Only what the person is shown for review may come from the model.
      const allowed = Object.keys(ProposedTask.shape);
      const unknown = proposed.flatMap(Object.keys).find((key) => !allowed.includes(key));
      if (unknown)
        throw new ToolError(`${REFUSED} A task has no key "${unknown}". Its keys are: ${allowed.join(', ')}.`);
      const tasks = proposed.map(({ agent, ...task }) => ({
        ...task,
        agent: !agent?.trim() || /^default/i.test(agent) ? undefined : agents.named(agent).id,
      }));
      const plan = parsed(
        Plan,
        {
          name: // Running a plan whose name is taken would resume that one.
          `${slug(name?.trim() || run.spec.title)}-${run.id.slice(-4)}`,
          checks,
          tasks,
        },
        REFUSED,
      );
      await refuseUnrunnable(
        [plan, ...plan.tasks].flatMap(({ checks = [] }) => checks),
        plan.tasks.map(({ description }) => description).join(),
        toolContext,
      );
      return taken(notes, { plan });
    },
  });

  return [proposeTask, proposePlan];
}
