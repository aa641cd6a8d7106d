import type { FileHandle } from 'node:fs/promises';
import { z } from 'zod';
import { MAX_OUTPUT_LINES } from '../../platform/shell/output.ts';
import { ToolError } from '../sessions/tool-error.ts';
import { isPdf, isPicture, readPdf, readPicture } from './read-document.ts';
import { defineTool } from './tool.ts';

const NEWLINE = 0x0a;

/** Where a line begins, found without holding the file in memory. `lines` is how many it has when it ends sooner. */
async function seekLine(file: FileHandle, line: number, size: number): Promise<{ position: number; lines: number }> {
  const chunk = Buffer.alloc(256 * 1024);
  let [position, lineStart, lines] = [0, 0, 0];
  while (lines < line - 1 && position < size) {
    const bytes = chunk.subarray(0, (await file.read(chunk, 0, chunk.length, position)).bytesRead);
    if (bytes.length === 0) break;
    for (let at = bytes.indexOf(NEWLINE); at >= 0 && lines < line - 1; at = bytes.indexOf(NEWLINE, at + 1)) {
      lines++;
      lineStart = position + at + 1;
    }
    position += bytes.length;
  }
  return lines === line - 1
    ? { position: lineStart, lines }
    : { position: size, lines: lines + Number(lineStart < size) };
}

export const read = defineTool({
  name: 'read',
  effect: 'read',
  group: 'reading',
  needs: 'files',
  isQuick: true,
  description:
    'Read a text file, a picture or the text of a PDF. Text is returned exactly, with no line numbers. A long file comes a part at a time, and the ' +
    'result then names the offset to continue from. Call it several times in one reply to read several files at once.',
  input: z.object({
    path: z.string().min(1).describe('Relative to the workspace, or absolute.'),
    offset: z.coerce.number().int().min(0).optional().describe('The line to start from. The first is 1.'),
    limit: z.coerce.number().int().min(1).optional().describe('How many lines to return at most.'),
  }),
  detail: ({ path }) => path,
  touches: ({ path }) => path,
  async run({ path, offset, limit = MAX_OUTPUT_LINES }, context) {
    const { sandbox, maxOutputBytes } = context;
    const first = offset || 1;
    if (isPicture(path)) return readPicture(path, context);
    if (isPdf(path)) return readPdf(path, first, Math.min(limit, MAX_OUTPUT_LINES), context);
    return (await sandbox.files()).withFile(path, async (file, size) => {
      if (size === 0) return { text: '[The file is empty.]' };
      const { position, lines: total } = await seekLine(file, first, size);
      if (position >= size) throw new ToolError(`${path} has only ${total} lines. Use an offset from 1 to ${total}.`);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(maxOutputBytes), 0, maxOutputBytes, position);
      const bytes = buffer.subarray(0, bytesRead);
      if (bytes.includes(0))
        throw new ToolError(`${path} is a binary file of ${size} bytes. Inspect it with bash, using file or xxd.`);

      const reachedEnd = position + bytesRead >= size;
      const lines = new TextDecoder().decode(bytes, { stream: !reachedEnd }).split(/(?<=\n)/);
      const endsMidLine = !reachedEnd && bytes.at(-1) !== NEWLINE;
      if (endsMidLine && lines.length === 1) {
        return {
          text: `${lines[0]}\n\n[Line ${first} is cut here; use bash to see more of it. The next line is offset=${first + 1}.]`,
        };
      }
      const shown = lines.slice(0, Math.min(limit, MAX_OUTPUT_LINES, lines.length - Number(endsMidLine)));
      if (reachedEnd && shown.length === lines.length) return { text: shown.join('') };
      const next = first + shown.length;
      return { text: `${shown.join('')}\n[Lines ${first}-${next - 1} shown. Continue with offset=${next}.]` };
    });
  },
});
