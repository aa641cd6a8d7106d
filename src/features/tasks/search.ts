import type { Reader } from '../../platform/db/database.ts';
import { listTasks, type TaskRecord } from './tasks.ts';

const BATCH_SIZE = 1000;

/** The two databases fold case differently, and neither folds full-width letters. */
const folded = (text: string) => text.normalize('NFKC').toLowerCase();

function holdsAll({ number, key, spec, state }: TaskRecord, words: string[]): boolean {
  const text = folded([key, spec.title, spec.description, spec.run, state.result].join('\n'));
  return words.every((word) => word === `#${number}` || text.includes(word));
}

export async function searchTasks(reader: Reader, boardId: string, query: string): Promise<string[]> {
  const words = folded(query).split(/\s+/).filter(Boolean);
  const ids: string[] = [];
  for (let afterNumber: number | undefined = 0; afterNumber !== undefined; ) {
    const tasks: TaskRecord[] = await listTasks(reader, { boardId, afterNumber, limit: BATCH_SIZE });
    for (const task of tasks) if (words.join(' ') === String(task.number) || holdsAll(task, words)) ids.push(task.id);
    afterNumber = tasks[BATCH_SIZE - 1]?.number;
  }
  return ids;
}
