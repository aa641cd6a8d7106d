import type { Goal, Origin } from '../../contract/chat.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Flag, Json, Migration } from '../../platform/db/schema.ts';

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
    sql: `
      create table chats (id text not null, agent_id text not null, key text, group_key text,
        heard_up_to bigint not null, title text not null, origin text not null, goal text not null, run_id text,
        needs_person integer not null, created_at bigint not null, last_message_at bigint not null,
        last_active_at bigint not null, constraint chats_key primary key (id),
        constraint one_chat_a_key unique (key));
      create index chats_by_agent_id on chats (agent_id);
      create index chats_by_group_key on chats (group_key);
      create index chats_by_last_active_at on chats (last_active_at);
      create index chats_by_needs_person on chats (needs_person);`,
  },
];
