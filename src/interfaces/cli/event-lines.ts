import { amountText } from '../../contract/budget.ts';
import type { MusterEvent } from '../../contract/events.ts';
import { caveatText, concernText, editedByHandText } from '../../contract/receipt.ts';
import type { Waiting } from '../../contract/task.ts';
import { oneLine, shellWord, untilText, waitTimes } from './format.ts';
import { colon, comma, shown, t } from './language.ts';
import { gatheredText, pullRequestState, rebuiltText, sentText } from './pull-request-text.ts';
import { undoneText } from './receipt.ts';
import { word } from './words.ts';

/** An event as a line for a person, or nothing when it is only bookkeeping. */
export function describeEvent(event: MusterEvent): string | undefined {
  const text = describe(event);
  return text && event.actor && event.actor !== 'proof' ? `[${oneLine(event.actor)}] ${text}` : text;
}

function describe(event: MusterEvent): string | undefined {
  switch (event.kind) {
    case 'PROOF_FOUND':
      return event.data.proven
        ? t('proven: a check fails without this work', '已证实：没有这份成果时有检查失败')
        : t('not proven: no check fails without this work', '未证实：没有这份成果时也没有检查失败');
    case 'CANDIDATES_ENTERED':
      return t('candidates: ', '候选者：') + oneLine(event.data.candidates.map(({ name }) => name).join(comma()));
    case 'CANDIDATE_PICKED':
      return oneLine(
        t(`picked ${event.data.name}. ${event.data.reason}`, `已选定 ${event.data.name}。${event.data.reason}`),
      );
    case 'STATUS_CHANGED': {
      const { to, reason, cause, message = '', since, until } = event.data;
      if (to === 'running' && event.data.reverting) return t('being reverted', '正在还原');
      if (to === 'running' && event.data.landing) return t('landing', '正在合入');
      if (to === 'ready' || reason === 'dependency') return undefined;
      // The task that met the red target has said it all.
      if (cause === 'behind_red_target') return t('waits for the target to be mended', '等待目标分支修复');
      return to === 'blocked'
        ? t(
            `blocked (${waitName({ reason, cause })})${until ? ` ${waitTimes({ reason, since, until })}` : ''}: ${oneLine(message)}`,
            `阻塞（${waitName({ reason, cause })}）${until ? ` ${waitTimes({ reason, since, until })}` : ''}：${oneLine(message)}`,
          )
        : word(to);
    }
    case 'RUN_ENDED':
      if (event.actor && event.actor !== 'verifier' && event.actor !== 'proof' && !event.data.error)
        return word(event.data.outcome);
      return event.data.error && event.data.error.code !== 'landing_failed'
        ? t(
            `${event.actor ? '' : 'attempt '}failed: ${oneLine(event.data.error.message)}`,
            `${event.actor ? '' : '本次尝试'}失败：${oneLine(event.data.error.message)}`,
          )
        : undefined;
    case 'RUN_QUEUED':
      return event.data.not_before
        ? t(`waits to retry ${untilText(event.data.not_before)}`, `等待重试，${untilText(event.data.not_before)}`)
        : undefined;
    case 'RUN_RECLAIMED':
      return t('its worker died; resuming from the last step', '工作进程已退出；从上一步继续');
    case 'MOVED':
      return t(
        `goes on at ${oneLine(event.data.host)}${event.data.lost.length > 0 ? `, without the changes of: ${oneLine(event.data.lost.join('; '))}` : ''}`,
        `转到 ${oneLine(event.data.host)} 继续${event.data.lost.length > 0 ? `，丢失了这些步骤的改动：${oneLine(event.data.lost.join('; '))}` : ''}`,
      );
    case 'WORKSPACE_REMOVED':
      return event.data.ref
        ? t(
            `its folder is removed, and its files are kept as ${event.data.ref}${event.data.agent_git ? `, and its agent's own commits in ${event.data.agent_git}` : ''}`,
            `文件夹已删除，文件保存为 ${event.data.ref}${event.data.agent_git ? `，智能体自己的提交在 ${event.data.agent_git}` : ''}`,
          )
        : undefined;
    case 'CONFLICT':
      return t(
        `conflict in ${oneLine(event.data.files.join(', '))}`,
        `${oneLine(event.data.files.join(', '))} 中有冲突`,
      );
    case 'COMMAND_STARTED':
      return `${event.data.purpose === 'landing' ? t('check on the merged tree', '在合并结果上检查') : actionName(event.data.purpose)}${colon()}${oneLine(event.data.command.replaceAll('\n', ' ⏎ '))}`;
    case 'TOOL_STARTED':
      return `${event.data.tool}: ${oneLine(event.data.detail)}`;
    case 'TOOL_FINISHED':
      if (event.data.tool === 'verdict' && !event.data.is_error)
        return t(`says: ${oneLine(event.data.detail)}`, `说：${oneLine(event.data.detail)}`);
      return event.data.tool === 'finish' && !event.data.is_error
        ? t(`says it is done: ${oneLine(event.data.detail)}`, `报告已完成：${oneLine(event.data.detail)}`)
        : undefined;
    case 'MODEL_CALL_ENDED':
      return event.data.error && oneLine(event.data.error);
    case 'DELEGATED':
      return event.data.by === 'muster'
        ? t(`hands the message to ${oneLine(event.data.keys.join())}`, `把消息转给 ${oneLine(event.data.keys.join())}`)
        : undefined;
    case 'STOP_REQUESTED':
      return event.data.strategy === 'graceful'
        ? t('ends after this step', '本步骤结束后停止')
        : t('stops at a checkpoint', '停在检查点');
    case 'BUDGET_LOW': {
      const { limit, used, allowed, model } = event.data;
      return t(
        `has used ${amountText(limit, used)} of ${amountText(limit, allowed)}, and ${model ? `moves to ${model} to finish` : 'is told to finish'}`,
        `已用 ${amountText(limit, used)}（上限 ${amountText(limit, allowed)}），${model ? `改用 ${model} 收尾` : '已被要求收尾'}`,
      );
    }
    case 'FELL_BACK': {
      const { model, instead_of } = event.data;
      return oneLine(t(`${model} takes over from ${instead_of}`, `${model} 接替 ${instead_of}`));
    }
    case 'PICTURES_UNSEEN':
      return oneLine(event.data.message);
    case 'EDITED_BY_HAND':
      return oneLine(editedByHandText(event.data.files));
    case 'REWOUND':
      return t(`is rewound, and its files are kept as ${event.data.ref}`, `已回退，原来的文件保存为 ${event.data.ref}`);
    case 'TICKET_CHANGED':
      return event.data.message && oneLine(event.data.message);
    case 'OWNER_CHANGED':
      return oneLine(t(`is given to ${event.data.owner.name}`, `已交给 ${event.data.owner.name} 负责`));
    case 'COMPACTED':
      return t('compacted its conversation', '压缩了对话');
    case 'VERIFIED':
      return event.data.passed
        ? t(`checks passed on ${event.data.commit.slice(0, 7)}`, `检查在 ${event.data.commit.slice(0, 7)} 上通过`)
        : t(`not accepted: ${oneLine(event.data.reason)}`, `未被接受：${oneLine(event.data.reason)}`);
    case 'ACCEPTED':
      return t('accepted by a person, although its checks failed', '检查未通过，但已由人工接受');
    case 'BROUGHT_UP_TO_DATE':
      return t('is brought up to date with its parents', '已更新到前置任务的最新结果');
    case 'LANDING_REFUSED':
      return t(
        `cannot land, and goes back to work: ${oneLine(event.data.message)}`,
        `无法合入，退回继续处理：${oneLine(event.data.message)}`,
      );
    case 'TRAIN_WAITING':
      return actionName('boarding') + colon() + event.data.tasks.map((number) => `#${number}`).join(' ');
    case 'TRAIN_FORMED': {
      const others = event.data.tasks.slice(1).map((number) => `#${number}`);
      return t(
        `is checked together with ${others.join(', ')}, as one train`,
        `与 ${others.join('、')} 作为一批，一起接受检查`,
      );
    }
    case 'LANDING_CANCELLED':
      return t('landing cancelled', '合入已取消');
    case 'LANDED': {
      const commit = (event.data.own_commit ?? event.data.commit)?.slice(0, 7);
      return t(
        `landed on ${event.data.target}${commit ? ` as ${commit}` : ''}`,
        `已合入 ${event.data.target}${commit ? `，提交 ${commit}` : ''}`,
      );
    }
    case 'LANDING_UNDONE':
      return t(
        `no longer landed: its work was ${undoneText(event.data.how, event.data.target)}`,
        `不再是已合入：它的工作${undoneText(event.data.how, event.data.target)}`,
      );
    case 'APPROVAL_OUTDATED':
      return t(
        `has changed since you approved ${event.data.approved.slice(0, 7)}, and waits for another look`,
        `在你批准 ${event.data.approved.slice(0, 7)} 之后又有改动，等待你再看一遍`,
      );
    case 'RECHECKED':
      return event.data.edited
        ? t("is checked again, with a person's edits", '连同人工修改重新检查')
        : t('is checked again', '重新检查');
    case 'WORK_QUESTIONED':
      return t(
        `goes back to its agent: ${oneLine([...event.data.concerns.map(concernText), ...event.data.caveats.map(caveatText)].map(shown).join(' '))}`,
        `退回给智能体：${oneLine([...event.data.concerns.map(concernText), ...event.data.caveats.map(caveatText)].map(shown).join(' '))}`,
      );
    case 'REVISION_DROPPED':
      return t('its revision is stopped, and it keeps the result that it had', '修改已停止，保留原来的结果');
    case 'PULL_REQUEST_CHANGED':
      return t(
        `pull request into ${oneLine(event.data.base)} is ${pullRequestState(event.data)}: ${oneLine(event.data.url)}`,
        `合入 ${oneLine(event.data.base)} 的拉取请求${pullRequestState(event.data)}：${oneLine(event.data.url)}`,
      );
    case 'PULL_REQUEST_ACTIVITY':
      return event.data.message && oneLine(event.data.message);
    case 'FEEDBACK_SENT':
      return oneLine(sentText(event.data));
    case 'BRANCH_REBUILT':
      return oneLine(rebuiltText(event.data));
    case 'GATHERED':
      return event.data.by === null
        ? t("is no longer part of another task's pull request", '不再属于其他任务的拉取请求')
        : gatheredText(event.data.by);
    case 'COMMENTED': {
      const [from, text] = [oneLine(event.data.from ?? ''), oneLine(event.data.shown ?? event.data.text)];
      return from
        ? t(`comment by ${from}: ${text}`, `${from} 的评论：${text}`)
        : t(`comment: ${text}`, `评论：${text}`);
    }
    case 'LESSON_PROPOSED': {
      const [text, command] = [oneLine(event.data.text), `muster lesson accept ${event.data.number}`];
      return t(`proposed a lesson: ${text} (${command})`, `提出了一条经验：${text}（${command}）`);
    }
    case 'MESSAGE_SENT':
      return t(`message: ${oneLine(event.data.text)}`, `消息：${oneLine(event.data.text)}`);
    case 'APPROVAL_DECIDED':
      return [
        event.data.approved ? t('accepted', '已批准') : t('rejected', '已拒绝'),
        event.data.note && oneLine(event.data.note),
      ]
        .filter(Boolean)
        .join(colon());
    case 'EDITED':
      return t(`edited: ${event.data.fields.join(', ')}`, `已编辑：${event.data.fields.map(word).join('、')}`);
    case 'PROVIDER_PAUSED': {
      const { provider, reason, since, until } = event.data;
      return until
        ? t(
            `${provider} is paused ${waitTimes({ reason, since, until })}. To ${reason === 'outage' ? 'try' : 'end that'} now: muster provider resume ${shellWord(provider)}`,
            `${provider} 已暂停，${waitTimes({ reason, since, until })}。立即${reason === 'outage' ? '重试' : '恢复'}：muster provider resume ${shellWord(provider)}`,
          )
        : undefined;
    }
    case 'PROVIDER_RESUMED':
      return t(`${event.data.provider} is resumed`, `${event.data.provider} 已恢复`);
    default:
      return undefined;
  }
}

export function actionName(action: string): string {
  if (action === 'boarding') return t('waits to land together with', '等待一同合入');
  if (action === 'baseline') return t('check on the start commit', '在起始提交上检查');
  return action === 'proof' ? t('check without this work', '在不含本次改动的代码上检查') : word(action);
}

export const waitName = ({ reason, cause }: Partial<Waiting>) =>
  cause === 'target_red' || cause === 'behind_red_target'
    ? t('red target', '目标分支检查未通过')
    : cause
      ? word(cause)
      : reason && t(reason, reason === 'setup' ? '需要设置' : word(reason));
