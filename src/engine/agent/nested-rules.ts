// The rules of a folder that the system prompt does not cover come with the first result that touches a file below it.
// The journal says which have been given, so a restart repeats none, and a compaction makes them due again.

import { dirname, relative } from 'node:path';
import { Locks } from '../../platform/locks.ts';
import { isWithin } from '../../platform/paths.ts';
import type { ToolResult } from '../sessions/entry.ts';
import { isOfKind } from '../sessions/entry.ts';
import { filesInFolder, foldersDownTo } from '../workspaces/project-files.ts';
import type { AgentContext } from './context.ts';
import { fitRules, holdsRulesOf, readRules, ruleFilesIn, rulesText } from './project-rules.ts';
import { liveEntries } from './request.ts';
import type { StepContext } from './settings.ts';

/** What a dependency tells its own contributors is no rule of this project. */
const DEPENDENCIES = /(^|\/)(node_modules|site-packages)(\/|$)/;
const HEADING = "---\n[The tool's result ends here. Muster adds the project's rules for this file's folder.]";

const sessionLocks = new Locks();

/** A verifier judges by its criterion alone, and a chat has a project only if it has a board. */
const followsRules = ({ run, loop }: AgentContext) => !!run.boardId && !loop.isIndependent;

function isGiven({ session }: AgentContext, path: string): boolean {
  return (
    holdsRulesOf(`${session.systemPrompt}${session.entries.findLast(isOfKind('brief'))?.message.text}`, path) ||
    liveEntries(session.entries).some(({ calls }) => calls.some(({ result }) => result?.rules?.includes(path)))
  );
}

async function placeOf({ engine, sandbox, workspace }: AgentContext, path: string) {
  const access = await sandbox.files();
  const file = await access.locate(path, 'read').catch(() => '');
  return { files: filesInFolder(workspace.files, engine.home.root, access.view), file };
}

/** Journals the result of a call that touched `path`, with the rules that are due. */
export async function saveWithRules(
  { context, maxOutputBytes }: StepContext,
  path: string,
  result: ToolResult,
  save: (result: ToolResult) => Promise<void>,
): Promise<void> {
  if (!followsRules(context)) return save(result);
  const { workspace, session } = context;
  const { files, file } = await placeOf(context, path);
  if (!isWithin(file, workspace.files)) return save(result);
  const touched = relative(workspace.files, file);
  const folders = foldersDownTo(dirname(touched)).filter((folder) => !DEPENDENCIES.test(folder));
  const inPrompt = foldersDownTo(workspace.spec.subfolder);
  if (folders.every((folder) => inPrompt.includes(folder))) return save(result);

  const paths = await ruleFilesIn(files, folders);
  const due = paths.filter((path) => !inPrompt.includes(dirname(path)) && !isGiven(context, path));
  if (due.length === 0) return save(result);
  // The parent folders' rules are read too, so that a link to one of them is seen to be a repeat.
  const found = await readRules(files, paths);

  // Reads run side by side, and only one of them is to bring the rules.
  await sessionLocks.with(session.id, () => {
    const fresh = found.filter(({ path }) => !isGiven(context, path));
    const shown = result.text.replaceAll('\r\n', '\n');
    const unread = fresh.filter(({ path, text }) => !(path === touched && shown.includes(text)));
    const added = rulesText(HEADING, fitRules(unread, Math.floor(maxOutputBytes / 2)));
    const rules = [...new Set([...due, ...fresh.map(({ path }) => path)])].filter((path) => !isGiven(context, path));
    return save({ ...result, text: added ? `${result.text}\n\n${added}` : result.text, rules });
  });
}
