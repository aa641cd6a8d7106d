// The settings that a trial runs with: read from flags, and written as flags again.
import { type Board, BoardChanges } from '../../contract/board.ts';
import { fields, parseInput } from '../../contract/input.ts';
import { type Check, checkText, commandsOf } from '../../contract/receipt.ts';
import { shellWord } from './format.ts';

export type Settings = Pick<Board, 'setup' | 'setup_env' | 'copy' | 'checks'>;

/** False is the flag's --no- form. */
export type SettingFlags = Partial<Record<'setup' | 'check' | 'setupEnv' | 'copy', string[] | false>>;

const { shape } = BoardChanges;
const Flags = fields({
  '--setup': shape.setup,
  '--check': shape.checks,
  '--setup-env': shape.setup_env,
  '--copy': shape.copy,
});

const listFrom = (values: string[] | false | undefined) =>
  values === undefined ? undefined : (values || []).filter((value) => value.trim());

/** Only those that were given. */
export function readSettings({ setup, check, setupEnv, copy }: SettingFlags): Partial<Settings> {
  const flags = parseInput(Flags, {
    '--setup': listFrom(setup)?.length === 0 ? null : setup,
    '--check': listFrom(check),
    '--setup-env': listFrom(setupEnv),
    '--copy': listFrom(copy),
  });
  return {
    ...(flags['--setup'] !== undefined && { setup: flags['--setup'] }),
    ...(flags['--check'] && { checks: flags['--check'] }),
    ...(flags['--setup-env'] && { setup_env: flags['--setup-env'] }),
    ...(flags['--copy'] && { copy: flags['--copy'] }),
  };
}

/** A flag can give neither a timeout nor a statement for a verifier, so it takes neither away. */
function replacedChecks(before: Check[], given: Check[]): Check[] {
  if (given.length === 0) return [];
  return [
    ...given.map((check) => commandsOf(before).find(({ shell }) => shell === checkText(check)) ?? check),
    ...before.filter((check) => 'semantic' in check),
  ];
}

export function changedSettings({ setup, setup_env, copy, checks }: Settings, given: Partial<Settings>): Settings {
  return { setup, setup_env, copy, ...given, checks: given.checks ? replacedChecks(checks, given.checks) : checks };
}

/** The flags that give these settings, as words for a shell. */
export function flagsFor({ setup, checks, setup_env, copy }: Partial<Settings>): string[] {
  const lists = {
    setup: setup === null ? [] : setup?.split('\n'),
    check: checks && commandsOf(checks).map(checkText),
    'setup-env': setup_env,
    copy,
  };
  return Object.entries(lists).flatMap(([name, values]) =>
    values?.length === 0 ? `--no-${name}` : (values ?? []).map((value) => `--${name} ${shellWord(value)}`),
  );
}

/** A board with no set-up and no commands to check, as `muster run` makes one. */
export const isBare = ({ setup, checks }: Settings) => !setup && commandsOf(checks).length === 0;
