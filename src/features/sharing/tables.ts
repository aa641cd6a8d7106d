import type { Migration } from '../../platform/db/schema.ts';

declare module '../../platform/db/schema.ts' {
  interface Tables {
    /** A file that has been deleted keeps its row, with an empty hash. Content is in base64. */
    shared_files: { path: string; hash: string; content: string; mode: number };
  }
}

export const sharingMigrations: Migration[] = [
  {
    name: '0001-sharing',
    sql: `
      create table shared_files (path text not null, hash text not null, content text not null, mode integer not null,
        constraint shared_files_key primary key (path));`,
  },
];
