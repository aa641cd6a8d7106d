// The files' contents that some commits add to a history, whether or not the last of them still has them.
import { splitOutput } from './git.ts';
import type { Repository } from './repository.ts';

const BYTES_AT_ONCE = 20_000_000;

export interface NewBlob {
  id: string;
  path: string;
  size: number;
}

export async function newBlobs(repository: Repository, commit: string, base: string): Promise<NewBlob[]> {
  if (commit === base) return [];
  const listing = await repository.git(['rev-list', '--objects', '--missing=allow-any', commit, `^${base}`]);
  const { stdout } = await repository.git(
    ['cat-file', '--batch-check=%(objecttype) %(objectname) %(objectsize) %(rest)'],
    { input: listing.stdout && `${listing.stdout}\n` },
  );
  return splitOutput(stdout).flatMap((line) => {
    const [, id, size, path = ''] = /^blob (\w+) (\d+) (.*)$/s.exec(line) ?? [];
    return id ? { id, path, size: Number(size) } : [];
  });
}

export async function* readBlobs(repository: Repository, blobs: NewBlob[]): AsyncGenerator<[NewBlob, Buffer]> {
  for (let next = 0; next < blobs.length; ) {
    const first = next;
    for (let bytes = 0; next < blobs.length && bytes < BYTES_AT_ONCE; ) bytes += blobs[next++]?.size ?? 0;
    const batch = blobs.slice(first, next);
    const input = batch.map(({ id }) => `${id}\n`).join('');
    const { stdout } = await repository.git(['cat-file', '--batch='], { input, encoding: 'latin1' });
    // With that empty format, each content stands between two newlines.
    let offset = 1;
    for (const blob of batch) {
      yield [blob, Buffer.from(stdout.slice(offset, offset + blob.size), 'latin1')];
      offset += blob.size + 2;
    }
  }
}
