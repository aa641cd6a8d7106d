// `muster doctor --project`: a trial of a project's set-up and checks, and what to do after it.

import { isDeepStrictEqual } from 'node:util';
import type { Board, BoardSuggestion, InstallOffer, Trial } from '../../contract/board.ts';
import { type Client, ConnectionLost } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { commandsOf } from '../../contract/receipt.ts';
import type { Env } from '../../platform/config/home.ts';
import { changedSettings, flagsFor, type Given, installAsGiven, type Settings } from './board-settings.ts';
import { factLines, offerText, settingFacts } from './board-text.ts';
import { Foreground } from './foreground.ts';
import { oneLine, printable, shellWord, Terminal } from './format.ts';
import { t } from './language.ts';
import { followTrial } from './trial-progress.ts';
import { findSubject, type Place, type Subject } from './trial-subject.ts';

export interface TrialOptions extends Place {
  save?: boolean;
  json?: boolean;
}

export interface TrialReport {
  /** The trial's status is still "running" if it was stopped. */
  trial: Trial;
  tried: Settings;
  proposal: BoardSuggestion | null;
  board: Board | null;
  saved: boolean;
  install_offer: InstallOffer | null;
  next: string;
}

function introduction(
  terminal: Terminal,
  { board, suggestion, isProposed, settings }: Subject,
  isEdited: boolean,
): string[] {
  const proposal = isProposed ? suggestion : null;
  const heading = !board
    ? t(
        `${suggestion?.repo} has no board, so this tries the one that Muster proposes`,
        `${suggestion?.repo} 没有看板，因此试运行 Muster 建议的设置`,
      )
    : proposal
      ? t(
          `The board "${board.name}" has no set-up or check, so this tries what Muster proposes`,
          `看板“${board.name}”没有初始化命令或检查，因此试运行 Muster 建议的设置`,
        )
      : t(`This tries the board "${board.name}"`, `试运行看板“${board.name}”`);
  const subfolder = board?.subfolder ?? proposal?.subfolder;
  return [
    oneLine(heading) + (isEdited ? t(', with your changes.', '，并带上你的修改。') : t('.', '。')),
    ...factLines(terminal, {
      [t('Sub-folder', '子目录')]:
        !!subfolder &&
        t(`${subfolder} (commands start at the top of the repository)`, `${subfolder}（命令从仓库顶层开始）`),
      ...settingFacts(settings),
      [t('CI file', 'CI 文件')]:
        !!proposal?.ci_file &&
        settings.setup === proposal.setup &&
        t(`${proposal.ci_file} gave the set-up's build step`, `初始化命令中的构建步骤来自 ${proposal.ci_file}`),
    }),
  ];
}

async function save(client: Client, { board, suggestion, isProposed, settings }: Subject): Promise<Board> {
  const { id, subfolder } =
    board ??
    (await client.call('createBoard', {
      query: { reuse: true },
      body: { name: suggestion?.name ?? '', repo: suggestion?.repo, merge: suggestion?.merge },
    }));
  const body = { ...settings, subfolder: subfolder ?? (isProposed ? suggestion?.subfolder : null) };
  return client.call('changeBoard', { id, body });
}

/** Why to run it, and the command. */
function nextStep(
  { board, suggestion, settings }: Subject,
  given: Given,
  { status }: Trial,
  options: TrialOptions,
  hasServer: boolean,
): [string, string] {
  const place = options.board
    ? [`--board ${shellWord(options.board)}`]
    : options.repo
      ? [`--repo ${shellWord(options.repo)}`]
      : [];
  const again = (flags: Given, saves = options.save) =>
    ['muster doctor --project', ...place, ...flagsFor(flags), ...(saves ? ['--save'] : [])].join(' ');
  const unsaved = options.save ? t(' Nothing was saved.', '没有保存任何内容。') : '';
  if (status === 'running')
    return [t(`Stopped.${unsaved} To start again:`, `已停止。${unsaved}重新开始：`), again(given)];
  if (status === 'failed') {
    // The commands are spelled out, to be edited.
    const { install, setup, checks } = settings;
    const flags = {
      ...installAsGiven(install),
      ...given,
      ...(setup && { setup }),
      ...(commandsOf(checks).length > 0 && { checks }),
    };
    const proposed = { install: suggestion?.install ?? undefined, setup: suggestion?.setup ?? undefined };
    const lacksBoth = !install && !setup && !('install' in given || 'setup' in given);
    return lacksBoth && (proposed.install || proposed.setup)
      ? [
          t(
            `The trial failed.${unsaved} The board has no install or set-up. To try what Muster proposes:`,
            `试运行未通过。${unsaved}看板没有安装命令或初始化命令。试用 Muster 建议的命令：`,
          ),
          again({ ...flags, ...proposed }),
        ]
      : [
          t(
            `The trial failed.${unsaved} Commit a fix, or edit this command, and try again:`,
            `试运行未通过。${unsaved}请提交修复或修改这条命令，然后重试：`,
          ),
          again(flags),
        ];
  }
  if (!options.save && !(board && isDeepStrictEqual(changedSettings(board, {}), settings)))
    return [
      t(
        `The trial passed. To ${board ? 'give the board these settings' : 'make this board'}:`,
        `试运行通过。${board ? '把这些设置用于看板' : '新建这个看板'}：`,
      ),
      again(given, true),
    ];
  return hasServer
    ? [t('The trial passed. For the link to the board:', '试运行通过。获取看板的链接：'), 'muster status']
    : [t('The trial passed. To open the board:', '试运行通过。打开看板：'), 'muster serve'];
}

export async function tryProject(given: Given, options: TrialOptions, env: Env): Promise<TrialReport> {
  const terminal = new Terminal(options.json);
  // A trial may take minutes, in which other commands must be able to reach the home.
  const foreground = await Foreground.open(env, terminal);
  const { client, connection, stop } = foreground;
  try {
    const subject = await findSubject(client, options, given);
    const { board, suggestion, isProposed, settings, hint } = subject;
    terminal.say(['', ...introduction(terminal, subject, Object.keys(given).length > 0)].join('\n'));
    if (hint) terminal.warn(hint);
    const isOwnEnvironment = !!connection.app;
    for (const name of isOwnEnvironment ? settings.setup_env : [])
      if (env[name] === undefined)
        terminal.warn(
          t(
            `${name} is not set here, so neither the install nor the set-up gets it.`,
            `这里没有设置 ${name}，安装命令和初始化命令都拿不到它。`,
          ),
        );
    if (!isOwnEnvironment)
      terminal.say(
        t(
          `The Muster at ${connection.owner?.url} runs it, with its own PATH and variables.`,
          `由 ${connection.owner?.url} 的 Muster 运行，使用它自己的 PATH 和变量。`,
        ),
      );

    const place = board ? { board: board.id } : { repo: suggestion?.repo };
    const started = await client.call('startTrial', { body: { ...place, ...settings } });
    const { id, target, commit, sandbox } = started;
    terminal.say(
      t(
        `\nOn a clean copy of ${oneLine(target)} (${commit.slice(0, 12)}), ${sandbox ? 'in a sandbox' : 'without a sandbox'}:`,
        `\n在 ${oneLine(target)}（${commit.slice(0, 12)}）的干净副本上，${sandbox ? '在沙箱中' : '未使用沙箱'}：`,
      ),
    );
    const trial = await followTrial(client, started, terminal, stop).finally(() => client.call('stopTrial', { id }));
    if (trial.error) terminal.say(printable(trial.error));

    const saved = options.save && trial.status === 'passed' ? await save(client, subject) : undefined;
    if (saved)
      terminal.say(
        t(
          `\n${board ? 'Changed' : 'Made'} the board "${oneLine(saved.name)}", with what was tried.`,
          `\n已按所试的设置${board ? '修改' : '新建'}看板“${oneLine(saved.name)}”。`,
        ),
      );
    if (saved && !board && saved.merge !== 'merge')
      terminal.say(
        t(
          `Work lands by ${saved.merge}, as the project's history shows. "muster board set --merge" changes that.`,
          `按项目历史的做法，成果以 ${saved.merge} 方式合入。可用 "muster board set --merge" 更改。`,
        ),
      );
    const current = saved ?? board;
    const offer =
      current && trial.status === 'passed' ? (await client.call('offerInstall', { id: current.id })).offer : null;
    // The offer is about the board as it is, which may not be what was tried.
    const install_offer = !settings.install && offer?.replaces === settings.setup ? offer : null;
    if (current && install_offer) terminal.say(`\n${printable(offerText(current, install_offer))}${saved ? '\n' : ''}`);
    const [why, next] = nextStep(subject, given, trial, options, !connection.app);
    terminal.say(`${saved ? '' : '\n'}${why}\n  ${printable(next)}`);
    await foreground.handOver();
    const proposal = isProposed ? suggestion : null;
    return { trial, tried: settings, proposal, board: current ?? null, saved: !!saved, install_offer, next };
  } catch (error) {
    if (!(error instanceof ConnectionLost)) throw error;
    throw new MusterError(
      'home_in_use',
      t(
        'The Muster that ran the trial has stopped. Run this command again.',
        '进行试运行的 Muster 已停止。请再次运行此命令。',
      ),
    );
  } finally {
    await connection.close();
  }
}
