import type { Goal, Origin } from '../../contract/chat.ts';
import type { Unrendered } from '../../contract/text.ts';
import { columns, type Flag, type Json, type Migration } from '../../platform/db/schema.ts';

export interface ChatRow {
  /** The session's. */
  id: string;
  agent_id: string;
  /** Which messages from channels come here. Null once a reset has ended it, and for a chat begun in the web app. */
  key: string | null;
  /** Shared by all agents' chats in one group. */
  group_key: string | null;
  /** The last event of the group's other chats that it has been told of. */
  heard_up_to: number;
  title: Json<string>;
  origin: Json<Origin | null>;
  goal: Json<Unrendered<Goal> | null>;
  /** The chat's latest turn, live or ended. */
  run_id: string | null;
  needs_person: Flag;
  created_at: number;
  last_message_at: number;
  last_active_at: number;
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    chats: ChatRow;
  }
}

export const chatMigrations: Migration[] = [
  {
    name: '0001-chats',
    async up({ schema }) {
      await schema
        .createTable('chats')
        .$call(columns({ id: 'text', agent_id: 'text', key: 'text?', group_key: 'text?', heard_up_to: 'bigint' }))
        .$call(columns({ title: 'text', origin: 'text', goal: 'text', run_id: 'text?', needs_person: 'integer' }))
        .$call(columns({ created_at: 'bigint', last_message_at: 'bigint', last_active_at: 'bigint' }))
        .addPrimaryKeyConstraint('chats_key', ['id'])
        .addUniqueConstraint('one_chat_a_key', ['key'])
        .execute();
      for (const column of ['agent_id', 'group_key', 'last_active_at', 'needs_person'])
        await schema.createIndex(`chats_by_${column}`).on('chats').column(column).execute();
    },
  },
];
