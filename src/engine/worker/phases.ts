import { chatPhases } from './chat-phases.ts';
import { verifierPhases } from './copy-phases.ts';
import { taskPhases } from './task-phases.ts';

export const builtInPhases = {
  agent: taskPhases,
  command: taskPhases,
  goal: taskPhases,
  chat: chatPhases,
  verifier: verifierPhases,
};
