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
import { verdict } from './verdict.ts';
import { webFetch } from './web-fetch.ts';
import { write } from './write.ts';

export const builtInTools: Tool[] = [
  read,
  write,
  edit,
  grep,
  find,
  bash,
  webFetch,
  finish,
  block,
  verdict,
  interactiveFeedback,
  sendMessage,
];
