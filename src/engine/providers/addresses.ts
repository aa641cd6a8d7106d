// An address that has answered once and now does not is down. One that never has is more likely wrong.

import { createHash } from 'node:crypto';
import type { Reader, Tx } from '../../platform/db/database.ts';
import type { Model } from '../../platform/models/catalog.ts';

const idOf = (address: string) => createHash('sha256').update(address).digest('hex');

export const addressOf = ({ provider }: Model) => provider.baseUrl || provider.name;
export const modelAddressOf = (model: Model) => `${addressOf(model)} ${model.id}`;

export class Addresses {
  readonly #answered = new Set<string>();

  async noteAnswer(tx: Tx, address: string): Promise<void> {
    if (this.#answered.has(address)) return;
    await tx.rows('answered_addresses').upsert({ id: idOf(address) });
    tx.afterCommit(() => this.#answered.add(address));
  }

  async noteModel(tx: Tx, model: Model): Promise<void> {
    for (const address of [addressOf(model), modelAddressOf(model)]) await this.noteAnswer(tx, address);
  }

  async hasAnswered(reader: Reader, address: string): Promise<boolean> {
    return this.#answered.has(address) || !!(await reader.rows('answered_addresses', { id: idOf(address) }).first());
  }
}
