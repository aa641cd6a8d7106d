// What the tools that change a file need of its present text.
import { isUtf8 } from 'node:buffer';
import { ToolError } from '../sessions/tool-error.ts';
import type { ToolContext } from './tool.ts';

const MAX_EDITABLE_BYTES = 5_000_000;

export async function editableText(path: string, { sandbox }: ToolContext): Promise<string> {
  const bytes = await (await sandbox.files()).withFile(path, async (file, size) => {
    if (size > MAX_EDITABLE_BYTES)
      throw new ToolError(`${path} is over 5 MB, too large for edit. Change it with bash.`);
    return file.readFile();
  });
  // Writing back bytes that were not UTF-8 would turn them into replacement characters.
  if (!isUtf8(bytes)) throw new ToolError(`${path} is not UTF-8 text, so edit would damage it. Change it with bash.`);
  return bytes.toString();
}
