import type { Skill } from '../../contract/skill.ts';
import type { Text } from '../../contract/text.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { Locks } from '../../platform/locks.ts';
import type { HostCalls } from '../hosts/host-calls.ts';
import type { Hosts } from '../hosts/hosts.ts';
import type { Run } from '../runs/run.ts';
import type { RunEngine } from '../runs/runs.ts';
import type { SharedFolders } from './shared-folders.ts';

/** Asks for one more slot. `grant` is later given what returns the slot. What is returned here withdraws the request. */
export type AskForSlot = (grant: (giveBack: () => void) => void) => (() => void) | undefined;

/** The engine, as far as this folder knows it. */
export interface WorkspaceEngine extends RunEngine {
  hosts: Hosts;
  hostCalls: HostCalls;
  /** By workspace id. A run holds its own until its processes are gone, so whatever follows it there waits here. */
  workspaceLocks: Locks;
  sharedFolders: SharedFolders;
  /** How many this process has. */
  slots(): number;
  askForSlot(run: Run, grant: Parameters<AskForSlot>[0]): ReturnType<AskForSlot>;
  /** What a project's folder holds for Muster itself, such as skills. */
  projectPaths(): string[];
  /** The skills of the home, and of the project in that folder. */
  skillsIn(folder: string | undefined): Skill[];
  profileOf(agentId: string): { folder: string; file: string };
  /** All that the board's commands may reach, as it stands now. Null is any host. */
  hostsAllowedOn(boardId: string): Promise<string[] | null>;
}

/** The part of a kind of run that is about its files. */
export interface WorkspaceRules {
  /** The run's commands have no network, write to none of the user's folders, and do not run without a sandbox. */
  isSealed?: boolean;
  /** The work's own commands have no network, where there is a sandbox. Those of the set-up do. */
  isOffline?: boolean;
  /** The work cannot change the workspace's files. */
  isReadOnly?: boolean;
  /** The work can change its agent's own folder, besides. */
  opensAgentsFolder?: boolean;
  /** The state of its files is noted before each reply. */
  canRewind?: boolean;
  /** For work that has no agent. It cannot go on from earlier files, nor resolve a conflict. */
  startsOver?: { conflictRemedy: Text };
  /** Results, of this work or of what it builds on, whose changes the target got in other commits. */
  landedAsOthers?(run: Run): Promise<string[]>;
  /** A person has changed these files since a run last had them. */
  onEditedByHand?(tx: Tx, run: Run, files: string[], diff: string): Promise<void>;
}
