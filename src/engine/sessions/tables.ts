import type { Generated } from 'kysely';
import type { Json, Migration } from '../../platform/db/schema.ts';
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
    sql: `
      create table sessions (id text not null, system_prompt text not null, outside text not null,
        created_at bigint not null, constraint sessions_key primary key (id));
      create table messages (session_id text not null, seq integer not null, at bigint not null,
        message text not null, constraint messages_key primary key (session_id, seq));
      create table tool_calls (session_id text not null, seq integer not null, position integer not null,
        state text not null, result text not null, started_at bigint,
        constraint tool_calls_key primary key (session_id, seq, position));
      create table inbox (id serial primary key, session_id text not null, at bigint not null, message text not null);
      create index inbox_by_session on inbox (session_id, id);`,
  },
];
