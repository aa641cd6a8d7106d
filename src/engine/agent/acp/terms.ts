// How an agent's "tools", "approve" and "allow" are made to hold for a program that has tools of its own.

import { MusterError } from '../../../contract/errors.ts';
import type { Acp } from '../../../contract/outside.ts';
import type { Text } from '../../../contract/text.ts';
import type { AgentSettings } from '../settings.ts';
import { say } from './phrases.ts';
import { habitsOf, programName } from './programs/habits.ts';

/** Muster's tools for files, commands and the web, each with the kind of call that a program makes instead. */
export const KIND_OF: Record<string, string> = {
  read: 'read',
  grep: 'search',
  find: 'search',
  write: 'edit',
  edit: 'edit',
  bash: 'execute',
  web_fetch: 'fetch',
};
const READING = ['read', 'grep', 'find'];
const CHANGING = ['write', 'edit', 'bash'];

/** Fixed when its process starts. */
export interface Terms {
  isSandboxed: boolean;
  /** The program's own tools are turned off, and it works with Muster's. */
  borrowsTools: boolean;
  /** The program's process cannot change the workspace. */
  isReadOnly: boolean;
}

type Settings = Pick<AgentSettings, 'approve'> & { acp: Acp; tools: string[] | null | undefined };

export const allows = ({ allow }: Acp, kind: string | undefined) =>
  !!allow?.some((each) => each === 'all' || each === kind);

const lacks = ({ tools }: Settings, name: string) => !!tools && !tools.includes(name);
const isLimited = (settings: Settings) =>
  Object.keys(KIND_OF).some((name) => lacks(settings, name) || settings.approve.includes(name));

/** Why the settings cannot be made to hold, if that is known beforehand. */
export function unenforceable(settings: Settings): Text | null {
  const { acp, approve } = settings;
  const [name, { borrows }] = [programName(acp), habitsOf(acp)];
  if (borrows === 'to_ask' && acp.mode && acp.mode !== 'read-only' && isLimited(settings))
    return say.modeNeverAsks({ mode: acp.mode, name });
  if (borrows) return null;
  const watched = READING.find((tool) => approve.includes(tool));
  if (watched) return say.cannotApproveReading({ name, watched });
  if (lacks(settings, 'read') && lacks(settings, 'bash')) return say.cannotForbidReading({ name });
  return null;
}

export function termsOf({ acp: given, profile, approve }: AgentSettings, isSandboxed: boolean): Terms {
  const acp = given as Acp;
  const settings = { acp, approve, tools: profile.tools };
  const problem = unenforceable(settings);
  if (problem) throw new MusterError('needs_setup', problem);
  const { borrows } = habitsOf(acp);
  const mustAsk = !acp.mode && !(allows(acp, 'edit') && allows(acp, 'execute'));
  return {
    isSandboxed,
    borrowsTools: !!borrows && (isLimited(settings) || (borrows === 'to_ask' && mustAsk)),
    isReadOnly: CHANGING.every((name) => lacks(settings, name)),
  };
}

/** What it borrows needs the same approval as what it would have used. */
export function underTerms(settings: AgentSettings, { borrowsTools }: Terms): AgentSettings {
  if (!borrowsTools) return settings;
  const asked = Object.keys(KIND_OF).filter(
    (name) => !READING.includes(name) && !allows(settings.acp as Acp, KIND_OF[name]),
  );
  return { ...settings, approve: [...settings.approve, ...asked] };
}
