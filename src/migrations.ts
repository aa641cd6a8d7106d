import { approvalMigrations } from './engine/approvals/tables.ts';
import { budgetMigrations } from './engine/budgets/tables.ts';
import { hostMigrations } from './engine/hosts/tables.ts';
import { providerMigrations } from './engine/providers/tables.ts';
import { runMigrations } from './engine/runs/tables.ts';
import { sessionMigrations } from './engine/sessions/tables.ts';
import { verifyMigrations } from './engine/verify/tables.ts';
import { workspaceMigrations } from './engine/workspaces/tables.ts';
import { boardMigrations } from './features/board/tables.ts';
import { chatMigrations } from './features/chat/tables.ts';
import { delegationMigrations } from './features/delegation/tables.ts';
import { noticeMigrations } from './features/notices/tables.ts';
import { proposalMigrations } from './features/pipelines/tables.ts';
import { sharingMigrations } from './features/sharing/tables.ts';
import { eventMigrations } from './platform/events/tables.ts';
export const migrations = [
  ...[eventMigrations, sessionMigrations, runMigrations, hostMigrations, budgetMigrations, providerMigrations],
  ...[workspaceMigrations, approvalMigrations, boardMigrations, chatMigrations, delegationMigrations],
  ...[proposalMigrations, noticeMigrations, sharingMigrations, verifyMigrations],
].flat();
