// What Muster demands of work, and what it found.

import { z } from 'zod';
import { Obstacle } from './confinement.ts';
import { named } from './input.ts';
import { say } from './phrases.ts';
import { Sentence, type Text, type Unrendered, verbatim } from './text.ts';
import { UserRef } from './user.ts';

const CheckFiles = z
  .union([z.record(z.string(), z.string()), z.array(z.string())])
  .describe("Laid over the clean copy: each file's text by its path, or paths in the board's folder.");
export type CheckFiles = z.infer<typeof CheckFiles>;

const StatedCheck = z.object({
  shell: z.string(),
  timeout_seconds: z.number(),
  hidden: z.literal(true).optional().describe('An agent learns only whether it passed.'),
  files: CheckFiles.optional(),
});
type StatedCheck = z.infer<typeof StatedCheck>;

export const Check = z.union([StatedCheck, z.object({ semantic: z.string() })]).meta({ id: 'Check' });
export type Check = z.infer<typeof Check>;

/** A command as it is run. A hidden one has a name in `shell`, so that whatever quotes a check gives nothing away. */
export interface ShellCheck {
  shell: string;
  timeout_seconds: number;
  concealed?: { script: string; files?: CheckFiles };
}

/** By FNV-1a, since the web app needs the name too. It only has to tell a board's checks apart. */
function nameOfHidden({ shell, files }: Pick<StatedCheck, 'shell' | 'files'>): string {
  let hash = 0x811c9dc5;
  const text = JSON.stringify([shell, files]);
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return `hidden-${(hash >>> 0).toString(16).padStart(8, '0')}`;
}

export const isHidden = (check: Check) => 'shell' in check && !!check.hidden;

/** In the order in which they run: the hidden ones last, so that no other sees their files. */
export function commandsOf(checks: Check[]): ShellCheck[] {
  const stated = checks.filter((check) => 'shell' in check);
  const concealed = stated.filter(isHidden).map((check) => ({
    shell: nameOfHidden(check),
    timeout_seconds: check.timeout_seconds,
    concealed: { script: check.shell, files: check.files },
  }));
  return [...stated.filter((check) => !check.hidden), ...concealed];
}

/** Those that an agent may know. */
export const openCommandsOf = (checks: Check[]) => commandsOf(checks).filter(({ concealed }) => !concealed);
export const criteriaOf = (checks: Check[]) => checks.flatMap((check) => ('semantic' in check ? check.semantic : []));
/** For work that must be verified and states no criterion. Verdicts are stored under it, in English. */
const USUAL_CRITERION = String(say.usualCriterion);
export const criterionText = (criterion: string): Text =>
  criterion === USUAL_CRITERION ? say.usualCriterion : verbatim(criterion);
/** What verifiers judge. */
export function criteriaFor(checks: Check[], isVerified: boolean): string[] {
  const stated = criteriaOf(checks);
  return stated.length === 0 && isVerified ? [USUAL_CRITERION] : stated;
}
/** What a check goes by, in a receipt and before a model. */
export const checkText = (check: Omit<StatedCheck, 'timeout_seconds'> | { semantic: string }) =>
  'shell' in check ? (check.hidden ? nameOfHidden(check) : check.shell) : check.semantic;

const TestCounts = z.object({
  ran: z.int(),
  ran_before: z.int().nullable().describe('On the start commit. Null until that is known.'),
  turned_green: z.array(z.string()).describe('The first hundred that pass with the work, and not without it.'),
  turned_green_count: z.int(),
});

export const CheckResult = z.object({
  command: z.string(),
  passed: z.boolean(),
  exit_code: z.int().nullable(),
  timed_out: z.boolean(),
  duration_ms: z.number(),
  output: z.string(),
  failed_on_start: z.boolean().nullable().describe('For a failed check: whether it also fails on the start commit.'),
  flaky: z.boolean().optional().describe('It failed, and passed when it was run again on the same commit.'),
  reused: z.boolean().optional().describe('It had passed on a clean copy of the same files, and was not run again.'),
  excerpt: z.string().optional().describe('For a failed check: the parts of its whole output that say what failed.'),
  obstacles: z
    .array(Obstacle)
    .optional()
    .describe('For a failed check: the limits it met, and the hosts it was refused.'),
  new_failures: z
    .array(z.string())
    .optional()
    .describe('For one that fails on the start commit too: the failing tests that pass there.'),
  proves: z
    .enum(['change', 'no_regression'])
    .nullish()
    .describe("For a passed check: whether it fails on the start commit with the work's test files. Null is unknown."),
  output_without: z.string().optional().describe('For one that proves the change: how it failed without the work.'),
  tests: TestCounts.optional().describe('From a JUnit or TAP report.'),
  hidden: z.literal(true).optional().describe('Its `command` is only a name, and its `output` is empty.'),
  withheld: z
    .object({ command: z.string(), output: z.string(), obstacles: z.array(Obstacle).optional() })
    .optional()
    .describe('For a hidden check: what no agent is shown.'),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const CredentialResult = z.object({
  type: z.enum(['command', 'file']),
  subject: z.string().describe('The command or the path.'),
  claimed: z.string().describe('The exit code, or the hash if one was given.'),
  mismatch: Sentence.nullable().describe("How Muster's own records differ."),
});
export type CredentialResult = z.infer<typeof CredentialResult>;

export const Verdict = z.object({
  criterion: z.string(),
  passed: z.boolean(),
  reason: z.string(),
  error_logs: z.string(),
  agent: z.string(),
  model: z.string(),
  session_id: z.string().describe("The verifier's own conversation."),
  evidence: z.array(z.string()).describe('The calls that it made, from the journal.'),
});
export type Verdict = z.infer<typeof Verdict>;

/** Something in the work that a person should see before it lands. */
export const Concern = z.object({
  path: z.string().describe('For "fewer_tests", the check.'),
  kind: z.enum([
    'test_edited',
    'test_deleted',
    'test_skipped',
    'check_edited',
    'check_deleted',
    'conflict_untouched',
    'secret',
    'large_file',
    'generated_files',
    'fewer_tests',
  ]),
  detail: Sentence.optional().describe("Which secret (never its value), a file's size, or a folder's count of files."),
});
export type Concern = z.infer<typeof Concern>;

export function concernText({ path, kind, detail }: Concern | Unrendered<Concern>): Text {
  return {
    test_edited: say.testEdited({ path }),
    test_deleted: say.testDeleted({ path }),
    test_skipped: say.testSkipped({ path }),
    check_edited: say.checkEdited({ path }),
    check_deleted: say.checkDeleted({ path }),
    conflict_untouched: say.conflictUntouched({ path }),
    secret: say.secret({ path, detail }),
    large_file: say.largeFile({ path, detail }),
    generated_files: say.generatedFiles({ path, detail }),
    fewer_tests: say.fewerTests({ path, detail }),
  }[kind];
}

/** Something that the checks had, and that a clone of the commit with its set-up would lack. */
export const Caveat = z.object({
  kind: z.enum(['uncommitted_files', 'own_folder', 'copied_files', 'passed_variables']),
  names: z.array(z.string()).describe('The files or the variables.'),
});
export type Caveat = z.infer<typeof Caveat>;

export function caveatText({ kind, names: list }: Caveat): Text {
  return {
    uncommitted_files: say.uncommittedFiles({ list }),
    own_folder: say.ownFolder,
    copied_files: say.copiedFiles({ list }),
    passed_variables: say.passedVariables({ list }),
  }[kind];
}

export const Verification = named('Verification', {
  concerns: z.array(Concern),
  caveats: z.array(Caveat).optional(),
  passed: z.boolean(),
  proven: z.boolean().describe('It passed, and one of its checks fails without the work.'),
  proving: z.boolean().optional().describe('Muster has yet to find that out.'),
  base: z.string().optional().describe('The commit that has none of the work.'),
  has_changes: z.boolean().optional(),
  edited_by_hand: z.array(z.string()).optional().describe('The files that a person changed, and not its agent alone.'),
  edited_by: z.array(UserRef).optional().describe('Who had taken it over or had a terminal, where that is known.'),
  reason: Sentence,
  error_logs: z.string(),
  commit: z.string(),
  round: z.int(),
  sandbox: z.boolean(),
  checks: z.array(CheckResult),
  credentials: z.array(CredentialResult),
  verdicts: z.array(Verdict),
  accepted: z.boolean().describe('It did not pass, and a person accepted the work all the same.'),
});
export type Verification = z.infer<typeof Verification>;

export const editedByHandText = (files: string[], people: UserRef[] = []) =>
  people.length > 0
    ? say.editedByPeople({ names: people.map(({ name }) => name), files: files.slice(0, 20) })
    : say.editedByHand({ files: files.slice(0, 20) });

export const resolvedText = (files: string[]) => say.resolved({ files: files.slice(0, 20) });

export type Grade = 'no_changes' | 'proven' | 'checks_passed' | 'unchecked';

/** How much is known of completed work. */
export function gradeOf(work: { has_changes: boolean | null; proven: boolean; checked: boolean }): Grade {
  if (work.has_changes === false) return 'no_changes';
  return work.proven ? 'proven' : work.checked ? 'checks_passed' : 'unchecked';
}

export const gradeText = (grade: Grade): { name: Text; meaning: Text } =>
  ({
    no_changes: { name: say.noChanges, meaning: say.noChangesMeans },
    proven: { name: say.proven, meaning: say.provenMeans },
    checks_passed: { name: say.checksPassed, meaning: say.checksPassedMeans },
    unchecked: { name: say.unchecked, meaning: say.uncheckedMeans },
  })[grade];
