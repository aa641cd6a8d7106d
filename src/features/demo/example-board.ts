// The bundled example on a board of its own. This process serves the scripted replies.
import { join } from 'node:path';
import { Plan } from '../../contract/plan.ts';
import type { Engine } from '../../engine/engine.ts';
import { readDocument } from '../../platform/config/document.ts';
import { newId } from '../../platform/ids.ts';
import type { BoardRecord, Boards } from '../boards/boards.ts';
import type { Plans } from '../plans/plans.ts';
import { copyExample, EXAMPLE_PLAN } from './example.ts';
import { SCRIPTED_MODEL, SCRIPTED_PROVIDER, type ScriptedModel, startScriptedModel } from './scripted-model.ts';

const PAUSE_MS = 900;

export class ExampleBoard {
  #model?: Promise<ScriptedModel>;

  constructor(
    private readonly engine: Engine,
    private readonly boards: Boards,
    private readonly plans: Plans,
  ) {}

  /** An example that was cut off goes on after a restart, like any other work. */
  async resume(): Promise<void> {
    if ((await this.boards.list(this.engine.db)).some(({ settings }) => settings.scripted)) await this.#serveReplies();
  }

  async run(): Promise<{ board: BoardRecord; planId: string }> {
    const { home, env } = this.engine;
    await this.#serveReplies();
    const repo = join(home.example(newId('example')), 'expenses');
    await copyExample(repo, env);
    const board = await this.boards.create({ name: 'Expense report', repo }, { scripted: true });
    const input = readDocument(join(repo, EXAMPLE_PLAN), Plan);
    const { plan } = await this.plans.submit(board.id, input, { model: SCRIPTED_MODEL });
    return { board, planId: plan.id };
  }

  async close(): Promise<void> {
    await (await this.#model)?.close();
  }

  async #serveReplies(): Promise<void> {
    this.#model ??= startScriptedModel(PAUSE_MS);
    this.engine.models.own[SCRIPTED_PROVIDER] = (await this.#model).provider;
  }
}
