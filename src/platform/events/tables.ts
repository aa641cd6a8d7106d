import type { Generated } from 'kysely';
import type { EventKind } from '../../contract/events.ts';
import { columns, type Json, type Migration, withSerialId } from '../db/schema.ts';

declare module '../db/schema.ts' {
  interface Tables {
    events: {
      id: Generated<number>;
      at: number;
      kind: EventKind;
      board_id: string | null;
      task_id: string | null;
      session_id: string | null;
      run_id: string | null;
      chat_id: string | null;
      actor: string | null;
      data: Json<unknown>;
    };
  }
}

export const eventMigrations: Migration[] = [
  {
    name: '0001-events',
    async up({ schema }, dialect) {
      await withSerialId(schema.createTable('events'), dialect)
        .$call(
          columns({
            at: 'bigint',
            kind: 'text',
            board_id: 'text?',
            task_id: 'text?',
            session_id: 'text?',
            run_id: 'text?',
            chat_id: 'text?',
            actor: 'text?',
            data: 'text',
          }),
        )
        .execute();
      await schema.createIndex('events_by_task').on('events').columns(['task_id', 'id']).execute();
      await schema.createIndex('events_by_session').on('events').columns(['session_id', 'id']).execute();
    },
  },
];
