import { assertOnMain, projectFiles, sharing } from '../support/project.js';
import { numbered } from '../support/rig.js';
import { row } from '../support/rounds.js';

const COUNT = 12;

/** Each has a slot, so that all start from one commit and each conflicts with every other. */
export async function oneFile(rig) {
  const muster = await rig.muster({ repo: rig.repository(projectFiles), slots: COUNT });
  const tasks = numbered(COUNT, (index) => ({ ...sharing(`t${index}`), checks: [`grep -qx t${index} shared`] }));
  const { sentBack } = await muster.land(tasks);
  assertOnMain(muster.repo, tasks);
  return [row('Sent back, beside tasks on one file', 'tasks', sentBack, COUNT, { figure: sentBack, atMost: COUNT })];
}
