import { renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { MusterError } from '../../contract/errors.ts';
import type { Engine } from '../../engine/engine.ts';
import { agentIsRunning } from '../../engine/runs/queries.ts';
import { bytesOfSessions } from '../../engine/sessions/storage.ts';
import { newId } from '../../platform/ids.ts';
import type { Agents } from '../agents/agents.ts';
import type { Chats } from '../chat/chats.ts';
import { chatIdsOf } from '../chat/members.ts';

import type { Lifecycle } from '../tasks/lifecycle.ts';
import { unfinishedTasksOf } from '../tasks/tasks.ts';
import { say } from './phrases.ts';

export class AgentRemoval {
  constructor(
    private readonly engine: Engine,
    private readonly agents: Agents,
    private readonly chats: Chats,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** What deleting it would touch. */
  async usage(id: string) {
    const { db } = this.engine;
    const sessions = await chatIdsOf(db, this.agents.get(id).id);
    return {
      sessions: sessions.length,
      session_bytes: await bytesOfSessions(db, sessions),
      unfinished_tasks: (await unfinishedTasksOf(db, id)).length,
      is_running: await agentIsRunning(db, id),
    };
  }

  /** The folder is moved aside within the transaction, so that no run starts in between, and moved back if that fails. */
  async remove(id: string): Promise<void> {
    const { db, home } = this.engine;
    const [folder, aside] = [this.agents.folderOf(id), join(home.agents, `.${newId('deleted')}`)];
    let isAside = false;
    const sessions = await db
      .transact(async (tx) => {
        const isRunning = await agentIsRunning(tx, id);
        const { is_default, name } = this.agents.get(id);
        if (is_default) throw new MusterError('illegal_move', say.isDefault({ name }));
        if (isRunning) throw new MusterError('illegal_move', say.isWorking({ name }));
        renameSync(folder, aside);
        isAside = true;
        const sessions: string[] = [];
        for (const chatId of await chatIdsOf(tx, id)) sessions.push(...(await this.chats.forget(tx, chatId)));
        for (const task of await unfinishedTasksOf(tx, id)) await this.lifecycle.follow(tx, task, 'at_once');
        return sessions;
      })
      .catch((error) => {
        if (isAside) renameSync(aside, folder);
        throw error;
      });
    for (const sessionId of sessions) await this.chats.removeFiles(sessionId);
    await rm(aside, { recursive: true, force: true });
  }
}
