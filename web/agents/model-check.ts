import { useEffect } from 'react';
import { reread, useApi } from '../data/queries.ts';

export const rereadModelMarks = () => Promise.all([reread('listAgents'), reread('status')]);

/** No event tells that a provider has dropped a model, so the pages that mark this ask when they are looked at. */
export function useModelCheck(): void {
  const { dataUpdatedAt } = useApi('checkModels', {}, { changesUnseen: true });
  useEffect(() => {
    if (dataUpdatedAt) rereadModelMarks();
  }, [dataUpdatedAt]);
}
