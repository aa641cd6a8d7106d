import { type Approval, approvalText, type Decision, readDecision } from '../../contract/approval.ts';
import { MusterError } from '../../contract/errors.ts';
import type { Env } from '../../platform/config/home.ts';
import { withClient } from './connection.ts';
import { indent, oneLine, printJson, Terminal } from './format.ts';
import { language, t } from './language.ts';
import { ask } from './prompt.ts';

function describeApproval(terminal: Terminal, approval: Approval): string {
  const { head, body } = approvalText(approval, language);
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
      ? t(
          `Your answer${approval.options.length > 0 ? ', or a number' : ''} (n declines): `,
          `请输入回答${approval.options.length > 0 ? '或序号' : ''}（n 表示拒绝）：`,
        )
      : t(
          `${approval.kind === 'checkpoint' ? 'Resume it (n cancels it)' : 'Allow it'}? y or n, then a note if you like: `,
          `${approval.kind === 'checkpoint' ? '继续吗（n 表示取消它）' : '允许吗'}？输入 y 或 n，后面可以加备注：`,
        );
  for (;;) {
    const answer = await ask(terminal, question, signal);
    const decision = answer === undefined ? undefined : readDecision(approval, answer);
    if (decision || answer === undefined) return decision;
    if (answer)
      terminal.say(t(`Begin with y or n, as in: n ${oneLine(answer)}`, `请以 y 或 n 开头，例如：n ${oneLine(answer)}`));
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
          t('Nothing waits for an answer.', '没有等待答复的事项。'),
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
      throw new MusterError(
        'invalid_input',
        t(
          `"${id}" is no approval's id. "muster approval list" shows them.`,
          `"${id}" 不是审批的 id。用 "muster approval list" 查看。`,
        ),
      );
    const approval = await client.call('decide', { id, body: { approve, note: options.message } });
    const next = owner
      ? t('It goes on.', '它会继续。')
      : t(
          'It goes on when you run the plan again, or start "muster serve".',
          '再次运行该计划或启动 "muster serve" 后，它会继续。',
        );
    if (options.json) printJson(approval);
    else new Terminal().say(`${approve ? t('Accepted', '已批准') : t('Rejected', '已拒绝')}${t('. ', '。')}${next}`);
    return 0;
  });
}
