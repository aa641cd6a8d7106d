// Checks run side by side, except one that may have met a neighbour. That one gets the machine's checks to itself.

interface Turn {
  isAlone: boolean;
  hasMetAnother: boolean;
  begin(): void;
}

const [running, waiting] = [new Set<Turn>(), new Set<Turn>()];

/** In order of arrival, so that a stream of other checks cannot starve one that must be alone. */
function admit(): void {
  for (const turn of waiting) {
    if ([...running].some(({ isAlone }) => isAlone || turn.isAlone)) return;
    waiting.delete(turn);
    running.add(turn);
    if (running.size > 1) for (const each of running) each.hasMetAnother = true;
    turn.begin();
  }
}

export async function takeTurn<Result>(
  isAlone: boolean,
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<{ result: Result; hasMetAnother: boolean }> {
  const turn: Turn = { isAlone, hasMetAnother: false, begin() {} };
  const giveUp = () => turn.begin();
  signal.throwIfAborted();
  signal.addEventListener('abort', giveUp);
  try {
    await new Promise<void>((begin) => {
      waiting.add(Object.assign(turn, { begin }));
      admit();
    });
    signal.throwIfAborted();
    return { result: await work(), hasMetAnother: turn.hasMetAnother };
  } finally {
    signal.removeEventListener('abort', giveUp);
    waiting.delete(turn);
    running.delete(turn);
    admit();
  }
}
