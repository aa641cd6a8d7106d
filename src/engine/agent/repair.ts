// A provider can refuse a stored conversation for its form: a signature that it no longer accepts, or a shape that its template cannot take.
// The same conversation as plain text has no such form.

import type { Model } from '../../platform/models/catalog.ts';
import { sections, shorten } from '../../platform/models/prompt-text.ts';
import { isReply, isSummary, type SummaryMessage } from '../sessions/entry.ts';
import { inputLimit, renderLog } from './compaction.ts';
import type { AgentContext } from './context.ts';
import { entriesSoFar } from './pacing.ts';
import { liveEntries } from './request.ts';

/** Tokens kept of each text. The second is for a refusal of something in one of them. */
const DETAIL = [2000, 20];
/** In entries. A provider that refuses again so soon would do so at every step. */
const REPAIR_SHOULD_LAST = 4;

/** What could stand for the conversation so far, the fullest first. */
export async function plainVersions({ engine, session }: AgentContext, model: Model): Promise<SummaryMessage[]> {
  const { entries } = session;
  const live = liveEntries(entries);
  const lately = entriesSoFar(session).slice(-REPAIR_SHOULD_LAST);
  if (!live.some(isReply) || lately.filter(isSummary).some(({ message }) => message.isRepair)) return [];
  const earlier = entries.findLast(isSummary)?.message.text;
  const subAgents = await engine.db.transact((tx) => engine.delegation().restate(tx, session.id));
  return DETAIL.map((tokensEach) => {
    const log = shorten(sections(earlier, renderLog(live, tokensEach)), inputLimit(model) / 2);
    const text = `${model.name} refused the conversation as it was stored, so this is a plain log of it. Go on by calling tools as usual.\n\n${log}`;
    return { role: 'summary', text, keepFrom: entries.length, subAgents, isRepair: true };
  });
}
