import type { BoardHealth } from '../../contract/board.ts';
import type { Engine } from '../../engine/engine.ts';
import { runsWaitingFor } from '../../engine/runs/queries.ts';
import { flakyChecks } from '../../engine/verify/check-history.ts';
import { WAITS_FOR_GREEN } from '../../engine/verify/red-target.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Boards } from './boards.ts';

export async function healthOf({ db }: Engine, boards: Boards, id: string): Promise<BoardHealth> {
  const board = await boards.get(db, id);
  const waiting = (await runsWaitingFor(db, WAITS_FOR_GREEN)).filter(({ boardId }) => boardId === id);
  const red = waiting.flatMap(({ wait }) => wait?.red ?? []);
  return {
    folder_missing: !!boards.whyMissing(board),
    red: [...new Map(red.map((check) => [`${check.target} ${check.command}`, check])).values()],
    flaky: (await flakyChecks(db, id)).map(({ command, times, at }) => ({
      command,
      times: Number(times),
      last_at: isoTime(Number(at)),
    })),
  };
}
