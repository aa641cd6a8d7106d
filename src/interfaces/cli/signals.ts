const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Aborts at the first Ctrl-C or its like, which is then the reason. A second one exits at once, which loses no more than a crash does. */
export function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of STOP_SIGNALS) process.on(name, () => (stop.signal.aborted ? process.exit(1) : stop.abort(name)));
  return stop.signal;
}
