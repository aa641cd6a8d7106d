// A board's settings and health, as text.

import type { Board, BoardHealth, InstallOffer } from '../../contract/board.ts';
import { defaults } from '../../contract/plan.ts';
import type { Check } from '../../contract/receipt.ts';
import { LONGEST_TRAIN } from '../../contract/train.ts';
import type { User } from '../../contract/user.ts';
import { flagsFor, installAsGiven, type Settings } from './board-settings.ts';
import { pad } from './columns.ts';
import { indent, oneLine, outputLines, printable, type Terminal } from './format.ts';
import { inBrackets, t } from './language.ts';
import { counted } from './pull-request-text.ts';
import { budgetText } from './task-text.ts';
import { word } from './words.ts';

const NAME_WIDTH = 10;

type Facts = Record<string, string | null | false>;

export const factLines = (terminal: Terminal, facts: Facts) =>
  Object.entries(facts).flatMap(([name, value]) =>
    value ? `${terminal.paint('dim', pad(name, NAME_WIDTH))} ${indent(printable(value), NAME_WIDTH + 1).trim()}` : [],
  );

function checkLine(check: Check): string {
  if ('semantic' in check) return t(`${check.semantic} (judged by a verifier)`, `${check.semantic}（由验证者评判）`);
  const { timeout_seconds } = check;
  const shell = check.shell + (check.hidden ? inBrackets(t('hidden from agents', '对智能体隐藏')) : '');
  return timeout_seconds === defaults.check_timeout_seconds
    ? shell
    : t(`${shell} (at most ${timeout_seconds}s)`, `${shell}（最多 ${timeout_seconds} 秒）`);
}

export const settingFacts = ({ install, setup, setup_env, copy, checks }: Settings): Facts => ({
  [t('Install', '安装')]: installAsGiven(install).install ?? null,
  [t('Inputs', '安装输入')]: installAsGiven(install).install_inputs?.join(', ') ?? null,
  [t('Set-up', '初始化')]: setup ?? t('none', '无'),
  [t('Variables', '变量')]:
    setup_env.length > 0 &&
    t(
      `${setup_env.join(', ')} (only for the install and the set-up)`,
      `${setup_env.join(', ')}（只传给安装命令和初始化命令）`,
    ),
  [t('Copies', '复制')]: copy.join(', '),
  [t('Checks', '检查')]: checks.map(checkLine).join('\n') || t('none', '无'),
});

export const offerText = ({ id }: Board, { install, setup }: InstallOffer) =>
  [
    t(
      'The set-up installs the dependencies again for every task and every round of checks. To install them once:',
      '初始化命令会为每个任务、每轮检查重新安装依赖。要只安装一次：',
    ),
    `  muster board set --board ${id} ${flagsFor({ install, setup }).join(' ')}`,
  ].join('\n');

export const redText = ({ command, target, commit, output }: BoardHealth['red'][number]) =>
  [
    t(
      `The check \`${command}\` fails on ${target} itself (${commit.slice(0, 12)}).`,
      `检查 \`${command}\` 在 ${target} 本身（${commit.slice(0, 12)}）上就未通过。`,
    ),
    ...outputLines(output),
  ].join('\n');

export function boardInFull(
  terminal: Terminal,
  board: Board,
  { folder_missing, red, flaky, has_remote, remote }: BoardHealth & { remote: string | null },
  offer: InstallOffer | null,
  everyone: User[],
): string {
  const state = board.archived ? t(' (archived)', '（已归档）') : board.paused ? t(' (paused)', '（已暂停）') : '';
  const sections = {
    [t('Its folder is missing', '找不到它的文件夹')]:
      folder_missing &&
      t(
        'If you moved it, run this in the new folder: muster board set --repo .',
        '如果你移动了它，请在新文件夹中运行：muster board set --repo .',
      ),
    [t('Tasks wait for a red target', '任务在等待目标分支修复')]:
      red.length > 0 &&
      [
        ...red.map(redText),
        t('Mend it there. To try it: muster doctor --project', '请在目标分支上修复。试运行：muster doctor --project'),
      ].join('\n'),
    [t('Flaky checks', '不稳定的检查')]: flaky
      .map(({ command, times, last_at }) =>
        t(
          `${oneLine(command)}: failed and then passed ${times === 1 ? 'once' : `${times} times`}, last on ${last_at.slice(0, 10)}`,
          `${oneLine(command)}：先失败后通过 ${times} 次，最近一次在 ${last_at.slice(0, 10)}`,
        ),
      )
      .join('\n'),
    [t('It could be faster', '可以更快')]: offer && offerText(board, offer),
  };
  return [
    `${terminal.paint('bold', oneLine(board.name))}${state}`,
    ...factLines(terminal, {
      [t('Folder', '文件夹')]: board.repo ?? t("in Muster's home", '在 Muster 的主目录中'),
      [t('Sub-folder', '子目录')]: board.subfolder,
      [t('Target', '目标分支')]: board.target,
      [t('Remote', '远程')]: remote,
      ...settingFacts(board),
      [t('People', '人员')]:
        board.users &&
        [
          ...everyone.flatMap(({ id, name, removed }) => (board.users?.includes(id) && !removed ? name : [])),
          t('the admins', '管理员'),
        ].join(', '),
      [t('Land', '合入方式')]: word(board.land),
      [t('Landed by', '合入者')]: board.second_person && t("someone other than a task's author", '任务创建者以外的人'),
      [t('Drafts', '草稿')]: board.draft_pull_requests && t('pull requests open as drafts', '以草稿形式发起拉取请求'),
      [t('Follow-up', '反馈跟进')]:
        board.follow_up === 'auto'
          ? t(
              `by itself, for up to ${counted(board.follow_up_rounds, 'round')}`,
              `自动，最多 ${board.follow_up_rounds} 轮`,
            )
          : has_remote && t('on request', '手动发送'),
      [t('History', '历史')]: board.merge,
      [t('Train', '批量合入')]:
        board.train_length < LONGEST_TRAIN && t(`at most ${board.train_length}`, `最多 ${board.train_length} 个`),
      [t('Branches', '分支名')]: board.branch_template,
      [t('Preview', '预览')]: board.preview,
      [t('Proof', '证实')]: !board.proof && t('off, except for tasks that demand it', '关闭，除非任务要求'),
      [t('Hooks', '钩子')]: board.hooks && 'pre-commit, commit-msg',
      [t('Hosts', '允许的主机')]: board.allowed_hosts && (board.allowed_hosts.join(', ') || t('none', '无')),
      [t('Approve', '需要批准')]: board.approve.join(', '),
      [t('Budget', '预算')]: budgetText(board.budget),
      [t('Daily cap', '每日上限')]: board.daily_cost_usd !== null && `$${board.daily_cost_usd}`,
      [t('Chats may start', '对话可自行启动')]:
        board.self_start_usd !== null && t(`$${board.self_start_usd} a day`, `每天 $${board.self_start_usd}`),
      [t('Slots', '槽位')]: board.slots !== null && String(board.slots),
      Id: board.id,
    }),
    ...Object.entries(sections).flatMap(([name, text]) =>
      text ? `\n${terminal.paint('bold', name)}\n${indent(printable(text), 2)}` : [],
    ),
  ].join('\n');
}
