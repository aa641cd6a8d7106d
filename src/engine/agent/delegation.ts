import type { Reader } from '../../platform/db/database.ts';
import type { Mail } from '../sessions/inbox.ts';
import type { WorkspaceContext } from '../workspaces/context.ts';
import type { Profile } from './engine.ts';

/** What the loop needs to know of sub-agents. They belong to a session, so they outlast the run that started them. */
export interface Delegation {
  /** For the system prompt. Empty for an agent that cannot delegate. */
  guideFor(profile: Profile): string;
  /** Brings in the files of those that have ended, and puts their reports in the inbox. */
  takeResults(context: WorkspaceContext): Promise<void>;
  /** `unread` if one has a result to take, or else `running` if one has yet to end. */
  outstanding(reader: Reader, sessionId: string): Promise<'unread' | 'running' | undefined>;
  /** Before a request: what has changed among the other agents. */
  newsFor(context: WorkspaceContext, profile: Profile): Promise<Mail[]>;
  /** Before the work ends: delegates to whoever a person mentioned, if the model has not. */
  handOverMentions(context: WorkspaceContext): Promise<void>;
  /** The live ones, for a conversation that is being compacted. */
  restate(reader: Reader, sessionId: string): Promise<string>;
}
