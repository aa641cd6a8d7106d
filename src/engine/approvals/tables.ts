import type { Approval } from '../../contract/approval.ts';
import type { Unrendered } from '../../contract/text.ts';
import { columns, type Json, type Migration } from '../../platform/db/schema.ts';

/** What is put before the person. */
export type Ask = Pick<
  Unrendered<Approval>,
  'kind' | 'agent_id' | 'title' | 'tool' | 'input' | 'text' | 'diff' | 'options'
>;

export interface ApprovalRow {
  id: string;
  session_id: string;
  /** The call's place in the transcript. */
  seq: number;
  position: number;
  run_id: string;
  board_id: string | null;
  task_id: string | null;
  chat_id: string | null;
  actor: string | null;
  status: Unrendered<Approval>['status'];
  ask: Json<Ask>;
  note: Json<string | null>;
  created_at: number;
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    approvals: ApprovalRow;
  }
}

export const approvalMigrations: Migration[] = [
  {
    name: '0001-approvals',
    async up({ schema }) {
      await schema
        .createTable('approvals')
        .$call(columns({ id: 'text', session_id: 'text', seq: 'integer', position: 'integer', run_id: 'text' }))
        .$call(
          columns({
            board_id: 'text?',
            task_id: 'text?',
            chat_id: 'text?',
            actor: 'text?',
            status: 'text',
            ask: 'text',
            note: 'text',
            created_at: 'bigint',
          }),
        )
        .addPrimaryKeyConstraint('approvals_key', ['id'])
        .execute();
      await schema
        .createIndex('approvals_by_call')
        .on('approvals')
        .columns(['session_id', 'seq', 'position'])
        .execute();
      await schema.createIndex('approvals_by_status').on('approvals').columns(['status', 'session_id']).execute();
    },
  },
];
