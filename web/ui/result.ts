import { useMutation } from '@tanstack/react-query';

/**
 * Tries something out, such as a connection. The result belongs to the `state` that was tried, and is gone once that
 * has changed. `state` holds all that the result depends on, as JSON.
 */
export function useResultFor<Result, Input = void>(state: unknown, attempt: (input: Input) => Promise<Result>) {
  const now = JSON.stringify(state);
  const trying = useMutation({ mutationFn: ({ input }: { input: Input; of: string }) => attempt(input) });
  const isCurrent = trying.variables?.of === now;
  return {
    run: (input: Input) => trying.mutate({ input, of: now }),
    isPending: isCurrent && trying.isPending,
    data: isCurrent ? trying.data : undefined,
    error: isCurrent ? trying.error : null,
  };
}
