import type { BoardChanges } from '../../contract/board.ts';
import { changedBudget } from '../../contract/budget.ts';
import { invalidInput, suggest } from '../../contract/input.ts';
import type { Status } from '../../contract/task.ts';
import type { Engine } from '../../engine/engine.ts';
import { Project } from '../../engine/workspaces/project.ts';
import { type BoardRecord, type Boards, boardView, boardWorkspace, isAtRest } from '../boards/boards.ts';
import { refuseUnreachable } from '../boards/destination.ts';
import { differences } from './editing.ts';
import { addTarget } from './landing/targets.ts';
import type { Lifecycle } from './lifecycle.ts';
import { relocate } from './relocation.ts';
import { listTasks } from './tasks.ts';

export class BoardEditing {
  constructor(
    private readonly engine: Engine,
    private readonly boards: Boards,
    private readonly lifecycle: Lifecycle,
  ) {}

  async change(id: string, { name, repo, target, budget, ...settings }: BoardChanges): Promise<BoardRecord> {
    const { db, events, runs } = this.engine;
    if (repo) await relocate(this.engine, this.boards, await this.boards.get(this.engine.db, id), repo);
    if (target) await this.#checkTarget(await this.boards.inPlace(id), target);
    return db.transact(async (tx) => {
      const before = await this.boards.get(tx, id);
      const board = {
        ...before,
        name: name ?? before.name,
        target: target ?? before.target,
        settings: { ...before.settings, ...settings, budget: changedBudget(before.settings.budget, budget) },
      };
      refuseUnreachable({ mode: board.settings.land, target: board.target }, board.isPrivate);
      const changes = differences(boardView(before), boardView(board));
      if (Object.keys(changes).length === 0) return board;
      await this.boards.save(tx, board);
      await events.append(tx, { boardId: id }, 'BOARD_EDITED', { fields: Object.keys(changes), changes });
      await runs.setPace(tx, id, isAtRest(board), board.settings.slots);
      if (changes.budget || changes.daily_cost_usd) await runs.wakeLacking(tx, ['budget', 'setup'], { board_id: id });
      if (changes.target) await addTarget(tx, { board_id: id, branch: board.target, seen: '' });
      if (
        ['target', 'setup', 'setup_env', 'subfolder', 'copy', 'checks', 'approve', 'land'].some(
          (field) => changes[field],
        )
      ) {
        // Only a new need for approval is worth breaking into a step for.
        const status: Status[] = changes.approve ? ['ready', 'blocked', 'running'] : ['ready', 'blocked'];
        for (const task of await listTasks(tx, { boardId: id, status })) await this.lifecycle.advance(tx, task);
      }
      return board;
    });
  }

  async #checkTarget(board: BoardRecord, target: string): Promise<void> {
    if (target === board.target) return;
    const refuse = (message: string) => invalidInput([{ path: ['target'], message }]);
    if (board.isPrivate) throw refuse('This board has no git repository of yours, so it has no other branch.');
    const project = new Project(this.engine, boardWorkspace(board.id, board), { signal: AbortSignal.timeout(30_000) });
    const branches = await project.ask('branches', { globs: ['**'] });
    if (!branches.includes(target)) throw refuse(`There is no branch "${target}". ${suggest(target, branches)}`);
  }
}
