// Tells a person's edits from an agent's: whatever changes in the files between two of its turns at them is the person's.

import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { Comparison } from '../../platform/git/comparison.ts';
import type { WorkspaceContext } from './context.ts';
import { hasGuests, whileGuestsAreFrozen } from './guests.ts';
import type { Start } from './tables.ts';
import { HANDED_OVER, type Workspace } from './workspace.ts';

const isReady = (workspace: Workspace, start: Start | null | undefined): start is Start =>
  !!start && !start.pending && workspace.exists && !workspace.spec.inPlace;

/** Notes how the files stand, unless that is noted. No run may be at work on them. */
export async function handOver(workspace: Workspace, start: Start | null | undefined): Promise<void> {
  if (!isReady(workspace, start) || existsSync(workspace.at(HANDED_OVER))) return;
  await writeFileAtomic(
    workspace.at(HANDED_OVER),
    await whileGuestsAreFrozen(workspace.root, () => workspace.snapshots.preview(start)),
  );
}

/** For a run that is leaving, while a person has a terminal there or has stopped it. */
export async function handOverIfWanted({ workspace, record, rules, run }: WorkspaceContext): Promise<void> {
  if (rules.onEditedByHand && (hasGuests(workspace.root) || run.hold?.reason === 'human'))
    await handOver(workspace, record?.start);
}

/** For a run that comes to the files. */
export async function takeBack({ workspace, record, rules, lease, run }: WorkspaceContext): Promise<void> {
  const [mark, start] = [workspace.at(HANDED_OVER), record?.start];
  if (!existsSync(mark)) return;
  if (rules.onEditedByHand && isReady(workspace, start)) {
    const now = await whileGuestsAreFrozen(workspace.root, () => workspace.snapshots.preview(start));
    const comparison = new Comparison(await workspace.snapshots.previews(), await readFile(mark, 'utf8'), now);
    const [files, { diff }] = [await comparison.files(), await comparison.diffOf([])];
    if (files.length > 0)
      await lease.write(async (tx) => {
        await rules.onEditedByHand?.(
          tx,
          run,
          files.map(({ path }) => path),
          diff,
        );
        // Checks that had begun would put the files back as they were handed in.
        if (run.phase !== 'work') await lease.advance(tx, 'prepare', { round: undefined });
      });
  }
  await rm(mark);
}
