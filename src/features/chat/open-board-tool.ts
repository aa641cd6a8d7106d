import { z } from 'zod';
import type { Engine } from '../../engine/engine.ts';
import { ToolError } from '../../engine/sessions/tool-error.ts';
import { defineTool } from '../../engine/tools/tool.ts';
import type { Boards } from '../boards/boards.ts';
import { boardFor } from '../tasks/tools.ts';

/** It ends the turn, and the next one begins at once in the board's project. */
export const openBoardTool = (engine: Engine, boards: Boards) =>
  defineTool({
    name: 'open_board',
    effect: 'database',
    group: 'chat',
    partOf: 'get_task',
    description:
      "Make this chat one about a board. You can then read that board's project, and propose work on it. Call it by itself, as soon as the person asks about a project's code or wants work done on one.",
    input: z.object({ board: z.string().optional().describe('Its name. Needed only when there are several.') }),
    detail: ({ board }) => board ?? '',
    async run({ board: name }, { run }, tx) {
      const board = await boardFor(boards, tx, name, run);
      if (board.id === run.boardId) return { text: `This chat is about "${board.name}" already.` };
      if (run.spec.gate || (await engine.delegation().outstanding(tx, run.sessionId)))
        throw new ToolError(
          'Not now: your goal or your sub-agents need your own folder. Open the board once those are done.',
        );
      await tx.rows('chats', { id: run.chatId ?? '' }).update({ board_id: board.id });
      return {
        text: `Opened "${board.name}". Go on with what the person asked.`,
        claim: { summary: '', metadata: { opens_board: true } },
      };
    },
  });
