import type { Approval, Decision } from '../../contract/approval.ts';
import { approvalText, readDecision } from '../../contract/approval.ts';
import { MusterError } from '../../contract/errors.ts';
import type { Env } from '../../platform/config/home.ts';
import { withClient } from './connection.ts';
import { indent, oneLine, printJson, Terminal } from './format.ts';
import { ask } from './prompt.ts';

function describeApproval(terminal: Terminal, approval: Approval): string {
  const { head, body } = approvalText(approval);
  return [
    terminal.paint('bold', oneLine(head)),
    indent(body, 2),
    ...approval.options.map((option, index) => `  ${index + 1}. ${oneLine(option)}`),
  ].join('\n');
}

export async function askAbout(
  terminal: Terminal,
  approval: Approval,
  signal: AbortSignal,
): Promise<Decision | undefined> {
  terminal.say(`\n${describeApproval(terminal, approval)}`);
  const question =
    approval.kind === 'question'
      ? `Your answer${approval.options.length > 0 ? ', or a number' : ''} (n declines): `
      : `${approval.kind === 'checkpoint' ? 'Resume it (n cancels it)' : 'Allow it'}? y or n, then a note if you like: `;
  for (;;) {
    const answer = await ask(terminal, question, signal);
    const decision = answer === undefined ? undefined : readDecision(approval, answer);
    if (decision || answer === undefined) return decision;
    if (answer) terminal.say(`Begin with y or n, as in: n ${oneLine(answer)}`);
  }
}

export function listApprovals({ json }: { json?: boolean }, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const { items } = await client.call('listApprovals', {});
    const terminal = new Terminal();
    if (json) printJson({ approvals: items });
    else
      terminal.say(
        items.map((approval) => `${approval.id}  ${describeApproval(terminal, approval)}`).join('\n\n') ||
          'Nothing waits for an answer.',
      );
    return 0;
  });
}

export function decide(
  approve: boolean,
  id: string,
  options: { message?: string; json?: boolean },
  env: Env,
): Promise<number> {
  return withClient(env, async (client, { owner }) => {
    if (!id.startsWith('approval_'))
      throw new MusterError('invalid_input', `"${id}" is no approval's id. "muster approval list" shows them.`);
    const approval = await client.call('decide', { id, body: { approve, note: options.message } });
    const next = owner ? 'It goes on.' : 'It goes on when you run the plan again, or start "muster serve".';
    if (options.json) printJson(approval);
    else new Terminal().say(`${approve ? 'Accepted' : 'Rejected'}. ${next}`);
    return 0;
  });
}
