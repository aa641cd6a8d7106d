import type { FileHandle } from 'node:fs/promises';
import { stripVTControlCharacters } from 'node:util';

export const MAX_OUTPUT_LINES = 2000;
export const MAX_OUTPUT_BYTES = 50_000;

/** The end of a log, where the errors are, as plain text. */
export async function readTail(log: FileHandle, maxBytes: number): Promise<{ text: string; truncated: boolean }> {
  const { size } = await log.stat();
  const start = Math.max(0, size - maxBytes);
  const { buffer, bytesRead } = await log.read(Buffer.alloc(size - start), 0, size - start, start);
  let text = stripVTControlCharacters(buffer.toString('utf8', 0, bytesRead))
    .replaceAll('\0', '␀')
    .trimEnd();
  // The cut may have fallen inside a character.
  if (start > 0) text = text.replace(/^\uFFFD+/, '');
  const lines = text.split('\n');
  return { text: lines.slice(-MAX_OUTPUT_LINES).join('\n'), truncated: start > 0 || lines.length > MAX_OUTPUT_LINES };
}
