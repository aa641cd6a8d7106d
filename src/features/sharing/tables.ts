import { columns, type Migration } from '../../platform/db/schema.ts';

declare module '../../platform/db/schema.ts' {
  interface Tables {
    /** A file that has been deleted keeps its row, with an empty hash. Content is in base64. */
    shared_files: { path: string; hash: string; content: string; mode: number };
  }
}

export const sharingMigrations: Migration[] = [
  {
    name: '0001-sharing',
    up: ({ schema }) =>
      schema
        .createTable('shared_files')
        .$call(columns({ path: 'text', hash: 'text', content: 'text', mode: 'integer' }))
        .addPrimaryKeyConstraint('shared_files_key', ['path'])
        .execute(),
  },
];
