const ROUNDS = Number(process.env.ROUNDS ?? 3);

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];

/** Measures each side in turn, again and again. Returns the median of each, without the rounds that warm it up. */
export async function interleaved(sides, { warmUps = 1, rounds = ROUNDS } = {}) {
  const results = sides.map(() => []);
  for (let round = 0; round < warmUps + rounds; round++)
    for (const [index, measure] of sides.entries()) results[index].push(await measure());
  return results.map((values) => quantile(values.slice(warmUps), 0.5));
}

/** A line of the table. The target is for `muster / beside`, unless `figure` is given. */
export function row(what, unit, muster, beside, { atMost = Infinity, atLeast = -Infinity, figure = muster / beside }) {
  const short = (value) => Number(value.toPrecision(3));
  const target = atMost < Infinity ? `at most ${atMost}` : atLeast > -Infinity && `at least ${atLeast}`;
  const verdict = target ? ` (${target}: ${figure <= atMost && figure >= atLeast ? 'reached' : 'MISSED'})` : '';
  return `${what.padEnd(44)}${`${short(muster)} and ${short(beside)} ${unit}`.padEnd(30)}${short(figure)}${verdict}`;
}
