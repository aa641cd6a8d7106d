// What Muster demands of work, and what it found.

import { z } from 'zod';
import { named } from './input.ts';
import { say } from './phrases.ts';
import { Sentence, type Text, type Unrendered } from './text.ts';

export const ShellCheck = z.object({ shell: z.string(), timeout_seconds: z.number() });
export type ShellCheck = z.infer<typeof ShellCheck>;
export const Check = z.union([ShellCheck, z.object({ semantic: z.string() })]).meta({ id: 'Check' });
export type Check = z.infer<typeof Check>;

export const commandsOf = (checks: Check[]) => checks.filter((check) => 'shell' in check);
export const criteriaOf = (checks: Check[]) => checks.flatMap((check) => ('semantic' in check ? check.semantic : []));
/** What verifiers judge. */
export function criteriaFor(checks: Check[], isVerified: boolean): string[] {
  const stated = criteriaOf(checks);
  return stated.length === 0 && isVerified ? ['The work does all that was asked'] : stated;
}
export const checkText = (check: { shell: string } | { semantic: string }) =>
  'shell' in check ? check.shell : check.semantic;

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
  new_failures: z
    .array(z.string())
    .optional()
    .describe('For one that fails on the start commit too: the failing tests that pass there.'),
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
  path: z.string(),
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

export const resolvedText = (files: string[]) => say.resolved({ files: files.slice(0, 20) });
