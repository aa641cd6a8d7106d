// The settings that a trial runs with: read from flags, and written as flags again.

import { type Board, BoardChanges } from '../../contract/board.ts';
import { fields, invalidField, parseInput } from '../../contract/input.ts';
import { CopyList, type Install, partsOfInstall, Script } from '../../contract/plan.ts';
import { type Check, checkText, commandsOf, isHidden, openCommandsOf } from '../../contract/receipt.ts';
import { verbatim } from '../../contract/text.ts';
import { shellWord } from './format.ts';
import { t } from './language.ts';

export type Settings = Pick<Board, 'install' | 'setup' | 'setup_env' | 'copy' | 'checks'>;

/** What flags change. An install's command and its inputs have one each. */
export type Given = Partial<Omit<Settings, 'install'> & { install: string | null; install_inputs: string[] }>;

/** False is the flag's --no- form. */
export type SettingFlags = Partial<
  Record<'install' | 'installInput' | 'setup' | 'check' | 'setupEnv' | 'copy', string[] | false>
>;

const { shape } = BoardChanges;
const Flags = fields({
  '--install': Script.nullish(),
  '--install-input': CopyList.optional(),
  '--setup': shape.setup,
  '--check': shape.checks,
  '--setup-env': shape.setup_env,
  '--copy': shape.copy,
});

const listFrom = (values: string[] | false | undefined) =>
  values === undefined ? undefined : (values || []).filter((value) => value.trim());

/** Only those that were given. */
export function readSettings({ install, installInput, setup, check, setupEnv, copy }: SettingFlags): Given {
  const flags = parseInput(Flags, {
    '--install': listFrom(install)?.length === 0 ? null : install,
    '--install-input': listFrom(installInput),
    '--setup': listFrom(setup)?.length === 0 ? null : setup,
    '--check': listFrom(check),
    '--setup-env': listFrom(setupEnv),
    '--copy': listFrom(copy),
  });
  return {
    ...(flags['--install'] !== undefined && { install: flags['--install'] }),
    ...(flags['--install-input'] && { install_inputs: flags['--install-input'] }),
    ...(flags['--setup'] !== undefined && { setup: flags['--setup'] }),
    ...(flags['--check'] && { checks: flags['--check'] }),
    ...(flags['--setup-env'] && { setup_env: flags['--setup-env'] }),
    ...(flags['--copy'] && { copy: flags['--copy'] }),
  };
}

export interface HostFlags {
  allowHost?: string[];
  anyHost?: boolean;
}

/** Null is any host, and nothing is no change. */
export function readHosts({ allowHost, anyHost }: HostFlags): string[] | null | undefined {
  if (allowHost && anyHost)
    throw invalidField(
      ['--any-host'],
      verbatim(t('Give either this or --allow-host.', '它与 --allow-host 只能二选一。')),
    );
  const flag = fields({ '--allow-host': shape.allowed_hosts });
  return anyHost ? null : parseInput(flag, { '--allow-host': allowHost })['--allow-host'];
}

/** A flag can give no timeout, hidden check or statement for a verifier, so it takes none away. */
function replacedChecks(before: Check[], given: Check[]): Check[] {
  if (given.length === 0) return [];
  return [
    ...given.map((check) => openCommandsOf(before).find(({ shell }) => shell === checkText(check)) ?? check),
    ...before.filter((check) => 'semantic' in check || isHidden(check)),
  ];
}

export function installAsGiven(install: Install | null | undefined): Given {
  if (!install) return {};
  const { run, inputs } = partsOfInstall(install);
  return { install: run, install_inputs: inputs };
}

function changedInstall(before: Install | null, given: Given): Install | null {
  const { install: run, install_inputs: inputs = [] } = { ...installAsGiven(before), ...given };
  if (!run && given.install_inputs?.length)
    throw invalidField(
      ['--install-input'],
      verbatim(
        t(
          'There is no install for these to be the inputs of. Add one, such as --install "npm ci".',
          '还没有安装命令，无法为它指定输入文件。请加上安装命令，例如 --install "npm ci"。',
        ),
      ),
    );
  return run && inputs.length > 0 ? { run, inputs } : (run ?? null);
}

export function changedSettings(before: Settings, given: Given): Settings {
  const { setup, setup_env, copy } = { ...before, ...given };
  const checks = given.checks ? replacedChecks(before.checks, given.checks) : before.checks;
  return { install: changedInstall(before.install, given), setup, setup_env, copy, checks };
}

export function withCheckTimeout(settings: Settings, timeout_seconds: number | undefined): Settings {
  if (!timeout_seconds) return settings;
  if (commandsOf(settings.checks).length === 0)
    throw invalidField(
      ['--check-timeout'],
      verbatim(
        t(
          'The board has no check to time. Add one, such as --check "npm test".',
          '看板还没有检查。请添加一项，例如 --check "npm test"。',
        ),
      ),
    );
  return {
    ...settings,
    checks: settings.checks.map((check) => ('shell' in check ? { ...check, timeout_seconds } : check)),
  };
}

/** The flags that give these settings, as words for a shell. */
export function flagsFor({ install, install_inputs, setup, checks, setup_env, copy }: Given): string[] {
  const lists = {
    install: install === null ? [] : install?.split('\n'),
    'install-input': install_inputs,
    setup: setup === null ? [] : setup?.split('\n'),
    check: checks && openCommandsOf(checks).map(checkText),
    'setup-env': setup_env,
    copy,
  };
  return Object.entries(lists).flatMap(([name, values]) =>
    values?.length === 0 ? `--no-${name}` : (values ?? []).map((value) => `--${name} ${shellWord(value)}`),
  );
}

/** A board with no command to run, as `muster run` makes one. */
export const isBare = ({ install, setup, checks }: Settings) => !install && !setup && commandsOf(checks).length === 0;
