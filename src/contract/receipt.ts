// What Muster demands of work, and what it found.
import { z } from 'zod';

export const ShellCheck = z.object({ shell: z.string(), timeout_seconds: z.number() });
export type ShellCheck = z.infer<typeof ShellCheck>;
export const Check = z.union([ShellCheck, z.object({ semantic: z.string() })]).meta({ id: 'Check' });
export type Check = z.infer<typeof Check>;

export const commandsOf = (checks: Check[]) => checks.filter((check) => 'shell' in check);
export const criteriaOf = (checks: Check[]) => checks.flatMap((check) => ('semantic' in check ? check.semantic : []));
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
});
export type CheckResult = z.infer<typeof CheckResult>;

export const CredentialResult = z.object({
  type: z.enum(['command', 'file']),
  subject: z.string().describe('The command or the path.'),
  claimed: z.string().describe('The exit code, or the hash if one was given.'),
  mismatch: z.string().nullable().describe("How Muster's own records differ."),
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
  kind: z.enum(['test_edited', 'test_deleted', 'test_skipped', 'check_edited', 'check_deleted', 'conflict_untouched']),
});
export type Concern = z.infer<typeof Concern>;

export function concernText({ path, kind }: Concern): string {
  return {
    test_edited: `It edited the existing test ${path}.`,
    test_deleted: `It deleted tests in ${path}.`,
    test_skipped: `It skips tests in ${path}.`,
    check_edited: `It changed ${path}, which a check runs.`,
    check_deleted: `It deleted ${path}, which a check runs.`,
    conflict_untouched: `It left ${path} as it was, although the two sides of a merge disagree about it.`,
  }[kind];
}

export const Verification = z
  .object({
    concerns: z.array(Concern),
    passed: z.boolean(),
    reason: z.string(),
    error_logs: z.string(),
    commit: z.string(),
    round: z.int(),
    sandbox: z.boolean(),
    checks: z.array(CheckResult),
    credentials: z.array(CredentialResult),
    verdicts: z.array(Verdict),
    accepted: z.boolean().describe('It did not pass, and a person accepted the work all the same.'),
  })
  .meta({ id: 'Verification' });
export type Verification = z.infer<typeof Verification>;

export const resolvedText = (files: string[]) =>
  `Its agent resolved a merge conflict in ${files.slice(0, 20).join(', ')}.`;
