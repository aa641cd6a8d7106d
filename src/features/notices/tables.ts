import type { Generated } from 'kysely';
import { columns, type Json, type Migration, withSerialId } from '../../platform/db/schema.ts';

export interface DeliveryRow {
  id: number;
  channel: string;
  /** Notices to one recipient go out in order. */
  recipient: string;
  payload: Json<unknown>;
  attempts: number;
  due_at: number;
  created_at: number;
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    /** What is still to be sent. */
    deliveries: Omit<DeliveryRow, 'id'> & { id: Generated<number> };
    /** How far a reader has come in some sequence. */
    cursors: { name: string; position: number };
    /** A message of a channel that shows an approval, and the note that was written in reply to it. */
    approval_messages: { message: string; approval_id: string; note: Json<string | null>; created_at: number };
  }
}

export const noticeMigrations: Migration[] = [
  {
    name: '0001-notices',
    async up({ schema }, dialect) {
      await withSerialId(schema.createTable('deliveries'), dialect)
        .$call(
          columns({
            channel: 'text',
            recipient: 'text',
            payload: 'text',
            attempts: 'integer',
            due_at: 'bigint',
            created_at: 'bigint',
          }),
        )
        .execute();
      await schema
        .createTable('cursors')
        .$call(columns({ name: 'text', position: 'bigint' }))
        .addPrimaryKeyConstraint('cursors_key', ['name'])
        .execute();
      await schema
        .createTable('approval_messages')
        .$call(columns({ message: 'text', approval_id: 'text', note: 'text', created_at: 'bigint' }))
        .addPrimaryKeyConstraint('approval_messages_key', ['message'])
        .execute();
    },
  },
];
