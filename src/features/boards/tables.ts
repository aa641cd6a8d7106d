import type { Budget } from '../../contract/budget.ts';
import type { LandMode } from '../../contract/landing.ts';
import type { Check } from '../../contract/receipt.ts';
import { columns, fromJson, type Migration, toJson } from '../../platform/db/schema.ts';

export interface Environment {
  setup: string | null;
  copy: string[];
}

export interface BoardSettings extends Environment {
  setup_env: string[];
  subfolder: string | null;
  checks: Check[];
  land: LandMode;
  approve: string[];
  budget: Budget;
  daily_cost_usd: number | null;
  slots: number | null;
  paused: boolean;
  archived: boolean;
  scripted: boolean;
  /** The versions of the repository's MCP servers that a person has accepted. */
  accepted_mcp: number[];
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    boards: {
      id: string;
      name: string;
      /** Where it was made, and that one's home. */
      host: string;
      home: string;
      folder: string | null;
      /** Null when the folder is no repository. */
      git_dir: string | null;
      target: string;
      settings: Json<BoardSettings>;
      created_at: number;
    };
  }
}

export const boardMigrations: Migration[] = [
  {
    name: '0001-board',
    up: ({ schema }) =>
      schema
        .createTable('boards')
        .$call(columns({ id: 'text', name: 'text', host: 'text', home: 'text', folder: 'text?', git_dir: 'text?' }))
        .$call(columns({ target: 'text', settings: 'text', created_at: 'bigint' }))
        .addPrimaryKeyConstraint('boards_key', ['id'])
        .execute(),
  },
  {
    name: '0002-board-setup-env',
    async up(db) {
      for (const { id, settings } of await db.selectFrom('boards').select(['id', 'settings']).execute()) {
        const completed = toJson<BoardSettings>({ ...fromJson(settings), setup_env: [], subfolder: null });
        await db.updateTable('boards').set({ settings: completed }).where('id', '=', id).execute();
      }
    },
  },
];
