// The life of a form's trial. It runs only while someone is there to see it.
import { useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import type { Trial } from '../../src/contract/board.ts';
import type { CallInput } from '../../src/contract/client.ts';
import { MusterError } from '../../src/contract/errors.ts';
import { api, partingApi } from '../data/api.ts';

const POLL_MS = 500;

export type TrialInput = NonNullable<CallInput<'startTrial'>['body']>;

const isGone = (error: unknown) => error instanceof MusterError && error.code === 'not_found';

/** Nobody is left to tell if this fails, and the trial's commands have their timeouts. */
const abandon = (id: string) => void partingApi.call('stopTrial', { id }).catch(() => {});

/** `signature` stands for all that a trial of the form would depend on now. */
export function useTrial(signature: string) {
  const [started, setStarted] = useState<{ trial: Trial; signature: string; isStopped?: boolean }>();
  const id = started?.trial.id ?? '';
  const polled = useQuery({
    queryKey: ['getTrial', id],
    queryFn: () => api.call('getTrial', { id }),
    // The server forgets a trial in the end, so one that has ended is not asked for again.
    enabled: ({ state }) =>
      !!started && !started.isStopped && (state.data?.status ?? 'running') === 'running' && !isGone(state.error),
    refetchInterval: POLL_MS,
  });
  const trial = polled.data ?? started?.trial;
  const isCutOff = trial?.status === 'running' && (!!started?.isStopped || isGone(polled.error));

  const isHere = useRef(true);
  useEffect(() => {
    isHere.current = true;
    return () => {
      isHere.current = false;
    };
  }, []);
  const kept = started?.isStopped ? '' : id;
  useEffect(() => {
    if (!kept) return;
    const leave = () => abandon(kept);
    addEventListener('pagehide', leave);
    return () => {
      removeEventListener('pagehide', leave);
      leave();
    };
  }, [kept]);

  const start = useMutation({
    async mutationFn({ body, signature }: { body: TrialInput; signature: string }) {
      const trial = await api.call('startTrial', { body });
      if (isHere.current) setStarted({ trial, signature });
      else abandon(trial.id);
    },
  });
  const stop = useMutation({
    async mutationFn() {
      await api.call('stopTrial', { id }).catch((error) => isGone(error) || Promise.reject(error));
      setStarted((now) => now && { ...now, isStopped: true });
    },
  });
  const isRunning = trial?.status === 'running' && !isCutOff;
  const error =
    (start.variables?.signature === signature ? start.error : null) ??
    (isRunning ? stop.error : null) ??
    (started?.isStopped || stop.isPending ? null : polled.error);
  const isOutdated = !!started && started.signature !== signature;
  return { trial, isOutdated, isRunning, isCutOff, start, stop, error };
}
