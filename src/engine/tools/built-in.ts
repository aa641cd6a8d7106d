import type { Approvals } from '../approvals/approvals.ts';
import type { RunEngine } from '../runs/runs.ts';
import { bash } from './bash.ts';
import { block } from './block.ts';
import { edit } from './edit.ts';
import { find } from './find.ts';
import { finish } from './finish.ts';
import { grep } from './grep.ts';
import { interactiveFeedback } from './interactive-feedback.ts';
import { read } from './read.ts';
import { sendMessage } from './send-message.ts';
import type { Tool } from './tool.ts';
import { webFetch } from './web-fetch.ts';
import { write } from './write.ts';

export const builtInTools = (engine: RunEngine, approvals: Approvals): Tool[] => [
  read,
  write,
  edit,
  grep,
  find,
  bash,
  webFetch(engine),
  finish,
  block(engine.runs),
  interactiveFeedback,
  sendMessage(engine.runs, approvals),
];
