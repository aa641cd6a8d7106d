import type { Generated } from 'kysely';
import { columns, type Json, type Migration, withSerialId } from '../../platform/db/schema.ts';
import type { Call, Message, OutsideSession, ToolResult, UserMessage } from './entry.ts';

declare module '../../platform/db/schema.ts' {
  interface Tables {
    sessions: { id: string; system_prompt: Json<string>; outside: Json<OutsideSession | null>; created_at: number };
    messages: { session_id: string; seq: number; at: number; message: Json<Message> };
    tool_calls: {
      session_id: string;
      seq: number;
      position: number;
      state: Call['state'];
      result: Json<ToolResult | null>;
      started_at: number | null;
    };
    inbox: { id: Generated<number>; session_id: string; at: number; message: Json<UserMessage> };
  }
}

export const sessionMigrations: Migration[] = [
  {
    name: '0001-sessions',
    async up({ schema }, dialect) {
      await schema
        .createTable('sessions')
        .$call(columns({ id: 'text', system_prompt: 'text', outside: 'text', created_at: 'bigint' }))
        .addPrimaryKeyConstraint('sessions_key', ['id'])
        .execute();
      await schema
        .createTable('messages')
        .$call(columns({ session_id: 'text', seq: 'integer', at: 'bigint', message: 'text' }))
        .addPrimaryKeyConstraint('messages_key', ['session_id', 'seq'])
        .execute();
      await schema
        .createTable('tool_calls')
        .$call(
          columns({
            session_id: 'text',
            seq: 'integer',
            position: 'integer',
            state: 'text',
            result: 'text',
            started_at: 'bigint?',
          }),
        )
        .addPrimaryKeyConstraint('tool_calls_key', ['session_id', 'seq', 'position'])
        .execute();
      await withSerialId(schema.createTable('inbox'), dialect)
        .$call(columns({ session_id: 'text', at: 'bigint', message: 'text' }))
        .execute();
      await schema.createIndex('inbox_by_session').on('inbox').columns(['session_id', 'id']).execute();
    },
  },
];
