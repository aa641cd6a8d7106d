// Submitting a plan. The same name on the same board again resumes it, with the file's edits applied.

import { isDeepStrictEqual } from 'node:util';
import { type Budget, type BudgetChanges, changedBudget } from '../../contract/budget.ts';
import { ifUsable, MusterError, messageOf } from '../../contract/errors.ts';
import { addUnique } from '../../contract/graph.ts';
import type { Plan } from '../../contract/plan.ts';
import { GOAL_KEY } from '../../contract/plan.ts';
import { commandsOf } from '../../contract/receipt.ts';
import { isStarted, passesByItself } from '../../contract/task.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Tx } from '../../platform/db/database.ts';
import { newId } from '../../platform/ids.ts';
import { chooseSandbox } from '../../platform/shell/sandbox.ts';
import type { Agents } from '../agents/agents.ts';
import { type Boards, isAtRest } from '../boards/boards.ts';
import { refuseUnreachable } from '../boards/destination.ts';
import { startWarnings } from '../boards/start-warnings.ts';
import { missingSkillWarnings } from '../skills/skills.ts';
import { priceProblemOf } from '../tasks/allowance.ts';
import type { Commands } from '../tasks/commands.ts';
import { differences, type Editing, specFrom } from '../tasks/editing.ts';
import { isDone } from '../tasks/facts.ts';
import type { LandingQueue } from '../tasks/landing/queue.ts';
import type { Lifecycle } from '../tasks/lifecycle.ts';
import { parentsOf } from '../tasks/links.ts';
import { getPlan, latestPlanNamed, type PlanRecord, planNamesOf, savePlan } from '../tasks/plan-records.ts';
import { getTask, listTasks, type TaskRecord, updateTask } from '../tasks/tasks.ts';
import { parentsHandedDown, runLast } from './decomposition.ts';
import { chooseTarget, resumeWarnings } from './warnings.ts';

export interface SubmitOptions {
  /** Start anew, instead of resuming the plan of that name. */
  again?: boolean;
  /** Take a name that no plan has. */
  fresh?: boolean;
  /** The id of the card that the plan is made for. */
  forTask?: string;
  /** For the tasks that name no model. */
  model?: string;
  /** Where the plan was read from. */
  file?: string;
  /** Start from the branch that is checked out, instead of the board's target. */
  fromCheckout?: boolean;
}

export interface Submitted {
  plan: PlanRecord;
  /** In the plan's order. */
  tasks: TaskRecord[];
  goal: TaskRecord | undefined;
  resumed: boolean;
  warnings: string[];
}

const RUNS_THE_PROJECT =
  /^(cd \S+ && )?(p?npm|npx|yarn|bun|make|just|cargo|go|uv|poetry|pytest|tox|mvn|node|python3?|(ba)?sh|\S*\/\S+)(\s|$)/;
const SHARED_BY = 3;

/** If one of these fails on the target, each of those tasks would have to mend it by itself. */
function sharedChecksOf({ tasks }: Plan): string[] {
  const counts = new Map<string, number>();
  for (const { checks = [] } of tasks.filter(({ after, run }) => !after?.length && !run))
    for (const { shell } of commandsOf(checks)) counts.set(shell, (counts.get(shell) ?? 0) + 1);
  return [...counts].flatMap(([command, count]) =>
    count >= SHARED_BY && RUNS_THE_PROJECT.test(command) ? command : [],
  );
}

export class Plans {
  constructor(
    private readonly engine: Engine,
    private readonly boards: Boards,
    private readonly lifecycle: Lifecycle,
    private readonly commands: Commands,
    private readonly editing: Editing,
    private readonly agents: Agents,
    private readonly queue: LandingQueue,
  ) {}

  async submit(boardId: string, input: Plan, options: SubmitOptions = {}): Promise<Submitted> {
    const { db, config, pauses } = this.engine;
    const board = await this.boards.inPlace(boardId);
    try {
      chooseSandbox(config.read(), await this.engine.sandboxSupport());
    } catch (error) {
      throw new MusterError('invalid_input', messageOf(error));
    }
    this.#refuseUnknownAgents(input);
    const wanted = input.name ?? newId('plan');
    const known = options.again || options.fresh ? undefined : await latestPlanNamed(db, boardId, wanted);
    const { target, warning } = await chooseTarget(this.engine, board, known?.target, options.fromCheckout ?? false);
    refuseUnreachable({ mode: input.land ?? board.settings.land, target }, board.isPrivate);
    const warnings = [
      ...(warning ? [warning] : []),
      ...(known ? await resumeWarnings(this.engine, board, known, options.file) : []),
      ...(
        await startWarnings(this.engine, board, {
          copy: input.copy,
          needsWorktree: input.tasks.some(({ worktree }) => worktree !== false),
          planFile: options.file,
        })
      ).map(({ message }) => message),
      ...missingSkillWarnings(
        input.tasks.flatMap(({ skills = [] }) => skills),
        this.engine.skillsIn(board.folder),
      ),
      ...(isAtRest(board)
        ? [
            `The board "${board.name}" is paused, so nothing runs. Resume it in the web app, or with: muster board set --no-paused`,
          ]
        : []),
    ];

    // A cap in dollars needs a price, which may be only in the provider's own list.
    const modelOf = ({ model, agent }: { model?: string; agent?: string }) =>
      model ?? options.model ?? (agent ? ifUsable(() => this.engine.profileOf(agent))?.model : null);
    await this.engine.models.learn(...new Set(input.tasks.filter(({ run }) => !run).map(modelOf)));

    return db.transact(async (tx) => {
      const name = options.fresh ? addUnique(new Set(await planNamesOf(tx, boardId)), wanted) : wanted;
      const latest = await latestPlanNamed(tx, boardId, name);
      const resumed = !!latest && !options.again;
      if (latest && !resumed) await this.#abandon(tx, latest);
      const identity =
        latest && resumed ? latest : { id: newId('plan'), boardId, name, generation: (latest?.generation ?? 0) + 1 };
      const plan = {
        ...identity,
        target,
        settings: {
          setup: input.setup,
          copy: input.copy,
          land: input.land,
          checks: input.checks,
          sharedChecks: sharedChecksOf(input),
          budget: input.budget,
          file: options.file,
        },
      };
      await savePlan(tx, plan);
      await pauses.forgetAccountProblems(tx);
      const card = options.forTask ? await getTask(tx, options.forTask) : undefined;
      const outside = card ? await parentsHandedDown(tx, card, plan) : [];
      const tasks = await this.#applyTasks(tx, plan, input, { model: options.model, outside, warnings });
      if (card) await runLast(tx, card, tasks, this.editing, this.lifecycle);
      const goal = await this.#applyGoal(tx, plan, input, options.model, tasks);
      for (const task of goal ? [...tasks, goal] : tasks) {
        const problem = isStarted(task.status) && (await priceProblemOf(this.engine, tx, task));
        if (problem) throw new MusterError('invalid_input', problem);
      }
      return { plan, tasks, goal, resumed, warnings };
    });
  }

  #refuseUnknownAgents({ verifier, tasks }: Plan): void {
    const check = (agent: string | null | undefined, ...path: PropertyKey[]) =>
      agent && this.agents.choose(agent, [...path, 'agent']);
    check(verifier?.agent, 'verifier');
    for (const [index, task] of tasks.entries()) {
      check(task.agent, 'tasks', index);
      check(task.verifier?.agent, 'tasks', index, 'verifier');
    }
  }

  /** The plan's own checks are a card that comes after all the others. */
  async #applyGoal(
    tx: Tx,
    plan: PlanRecord,
    { checks = [], verifier }: Plan,
    model: string | undefined,
    tasks: TaskRecord[],
  ) {
    const [known] = await listTasks(tx, { planId: plan.id, key: GOAL_KEY });
    if (checks.length === 0) return known && !known.archived ? void (await this.#drop(tx, known)) : undefined;

    const judge = { agent: verifier?.agent, model: verifier?.model ?? (verifier?.agent ? null : model) };
    const written = { title: `Goal of ${plan.name}`, checks, verifier: judge, max_attempts: 1 };
    const spec = { ...specFrom(written, { agent: '' }), agent: null, is_goal: true };
    const goal =
      known ??
      (await this.editing.insert(tx, {
        boardId: plan.boardId,
        planId: plan.id,
        key: GOAL_KEY,
        status: 'backlog',
        spec,
      }));
    const parents = await parentsOf(tx, goal.id);
    const isSame =
      isDeepStrictEqual(goal.spec.checks, checks) &&
      parents.length === tasks.length &&
      tasks.every((task) => parents.includes(task));
    if (goal.status === 'completed' && !isSame)
      await this.lifecycle.setStatus(tx, goal, 'backlog', { verification: null });
    await this.editing.rewrite(tx, goal, spec);
    await this.editing.setParents(tx, goal, tasks);
    await this.#goOn(tx, goal);
    return goal;
  }

  async #drop(tx: Tx, task: TaskRecord): Promise<void> {
    await this.commands.perform(tx, task, 'archive');
    await updateTask(tx, task, { state: { dropped: true } });
  }

  changeBudget(planId: string, changes: BudgetChanges): Promise<Budget> {
    const { db, runs } = this.engine;
    return db.transact(async (tx) => {
      const plan = await getPlan(tx, planId);
      const budget = changedBudget(plan.settings.budget ?? {}, changes);
      await savePlan(tx, { ...plan, settings: { ...plan.settings, budget } });
      await runs.wakeLacking(tx, ['budget', 'setup'], { lane: planId });
      return budget;
    });
  }

  /** Stops a plan's tasks at their next step, until the plan is submitted again. */
  interrupt(planId: string): Promise<void> {
    return this.engine.db.transact(async (tx) => {
      const { name } = await getPlan(tx, planId);
      const reason = `The plan "${name}" was interrupted. Run it again, or unblock this task, to go on.`;
      for (const task of await listTasks(tx, { planId })) {
        if (task.state.runId && !task.state.block) await this.commands.block(tx, task, { by: 'interrupt', reason });
      }
    });
  }

  async #abandon(tx: Tx, plan: PlanRecord): Promise<void> {
    for (const task of await listTasks(tx, { planId: plan.id })) {
      if (task.state.landing) await this.commands.perform(tx, task, 'cancel');
      else if (task.status !== 'completed') await this.commands.perform(tx, task, 'archive');
    }
  }

  async #applyTasks(
    tx: Tx,
    plan: PlanRecord,
    input: Plan,
    { model, outside, warnings }: { model: string | undefined; outside: TaskRecord[]; warnings: string[] },
  ): Promise<TaskRecord[]> {
    const byKey = new Map((await listTasks(tx, { planId: plan.id })).map((task) => [task.key, task]));
    const tasks: TaskRecord[] = [];
    const inherited = {
      agent: this.agents.defaultId,
      model,
      verifier: input.verifier,
    };
    for (const written of input.tasks) {
      const spec = specFrom(written, inherited);
      const task =
        byKey.get(written.key) ??
        (await this.editing.insert(tx, {
          boardId: plan.boardId,
          planId: plan.id,
          key: written.key,
          status: 'backlog',
          spec,
        }));
      if (!isDone(task)) await this.editing.rewrite(tx, task, spec);
      else if (['description', 'run', 'checks'].some((field) => field in differences(task.spec, spec))) {
        warnings.push(
          `"${task.key}" has been edited, but it is completed and stays so. To do it over, give it a new key or start the plan anew.`,
        );
      }
      byKey.set(task.key, task);
      tasks.push(task);
    }
    for (const { key, after = [] } of input.tasks) {
      const task = byKey.get(key);
      if (task && !isDone(task))
        await this.editing.setParents(
          tx,
          task,
          after.length > 0 ? after.flatMap((parent) => byKey.get(parent) ?? []) : outside,
        );
    }

    // A fallback is first needed when nobody is watching.
    for (const name of new Set(tasks.flatMap(({ spec }) => spec.fallback_models ?? []))) {
      const problem = this.engine.models.problemWith(name);
      if (problem) warnings.push(`The fallback ${name} could not take over. ${problem}`);
    }

    const kept = new Set(tasks);
    for (const task of byKey.values()) {
      if (kept.has(task) || isDone(task) || task.archived || task.spec.is_goal) continue;
      await this.#drop(tx, task);
      warnings.push(`"${task.key}" is no longer in the plan, and was archived unfinished.`);
    }
    for (const task of tasks) await this.#goOn(tx, task);
    return tasks;
  }

  /** What a person did on purpose (a block, a cancel, an archive) stands. */
  async #goOn(tx: Tx, task: TaskRecord): Promise<void> {
    const { dropped, block, wait } = task.state;
    if (dropped) await this.commands.perform(tx, task, 'restore');
    if (task.archived) return;
    if (task.status === 'completed') return this.queue.offerByMode(tx, task);
    if (!isStarted(task.status)) {
      if (dropped || task.status === 'backlog' || task.status === 'failed') await this.lifecycle.begin(tx, task);
      return;
    }
    const endsOtherwise =
      passesByItself(wait?.reason) || ['dependency', 'approval', 'question'].includes(wait?.reason ?? '');
    if (task.status === 'blocked' && block?.by !== 'person' && !endsOtherwise)
      await this.commands.perform(tx, task, 'unblock', { onlyLooksAgain: true });
    else await this.lifecycle.advance(tx, task);
  }
}
