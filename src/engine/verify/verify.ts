// The one completion verifier. What can be established without a model comes first, and only work that passes
// all of that is put before a verifier.

import { MusterError } from '../../contract/errors.ts';
import { type Caveat, type CheckResult, type Concern, commandsOf, type Verification } from '../../contract/receipt.ts';
import { sentences, type Unrendered } from '../../contract/text.ts';
import { Comparison } from '../../platform/git/comparison.ts';
import { withConflictMarkers } from '../../platform/git/merging.ts';
import { commitMessage } from '../../platform/git/repository.ts';
import type { Findings, Round, Run, Snapshot } from '../runs/run.ts';
import type { Gate } from '../runs/spec.ts';
import type { WorkspaceContext } from '../workspaces/context.ts';
import { savedAs } from '../workspaces/prepare.ts';
import { knownSecrets, withoutSecrets } from '../workspaces/secrets.ts';
import { findConcerns } from './concerns.ts';
import { citableCommands, matchCredentials } from './credentials.ts';
import { findHarms, isHarm } from './harms.ts';
import { runHooks } from './hooks.ts';
import { say } from './phrases.ts';
import { fewerTests, isProven, withProof } from './proof.ts';
import { type FeedbackWords, feedback, judge, needsOwnFiles, questionText } from './report.ts';
import { checkRound } from './round-checks.ts';
import { collectVerdicts } from './verifiers.ts';

/** How one kind of work is verified. */
export interface VerifyRules {
  /** For work that an agent can repair. Without it, the first failure stands. */
  feedback?: FeedbackWords;
  /** The commit is meant to land, so it is looked through for secrets and other harms. */
  lands?: boolean;
  /** The commit that has none of the work. Default: what the work started from. */
  base?(context: WorkspaceContext): Promise<string>;
  /** Default: the title and the summary. */
  commitMessage?: string;
  /** The project's hooks must accept the commit. A message that no agent wrote is put to them when it lands. */
  hooks?: { skipsMessage: boolean };
}

const mayRepair = ({ run }: WorkspaceContext, gate: Gate, { feedback }: VerifyRules) =>
  !!feedback && run.progress.failedRounds + 1 < gate.maxRounds;

export const timesOut = ({ checks }: Pick<Findings, 'checks'>) => checks.some(({ timed_out }) => timed_out);

/** Commits the work and puts that commit through its gate. A failure goes back to the conversation. */
export async function verify(context: WorkspaceContext, rules: VerifyRules): Promise<void> {
  const { lease, run, session } = context;
  const { gate } = run.spec;
  if (!gate) throw new Error('This work has no gate.');
  // Nothing that the work left running may change the files between the snapshot and the checks.
  await context.endProcesses();
  await context.readiness.needFiles();
  const { snapshot, findings } =
    (run.progress.round?.findings ? run.progress.round : await examine(context, gate, rules)) ?? {};
  if (!snapshot || !findings) return;
  const isSound = judge(findings, [], gate).passed;
  if (isSound && gate.checks.length === 0 && !gate.isVerified)
    return lease.step((tx) => lease.advance(tx, 'deliver', { verification: undefined }));

  const verdicts = isSound ? await collectVerdicts(context, gate, findings.base) : [];
  const { concerns, caveats = [], checks, credentials, sandbox, base, has_changes } = findings;
  const judged = judge(findings, verdicts, gate);
  const round = run.progress.failedRounds + 1;
  const verification: Unrendered<Verification> = {
    concerns,
    caveats,
    checks,
    credentials,
    sandbox,
    base,
    has_changes,
    ...judged,
    proven: judged.passed && isProven(checks),
    commit: snapshot.commit,
    round,
    verdicts,
    accepted: false,
  };
  const goesBack =
    !verification.passed && mayRepair(context, gate, rules) && !(timesOut(findings) && run.progress.hasTimedOut);
  const citesBadly = gate.isVerified && (credentials.length === 0 || credentials.some(({ mismatch }) => mismatch));
  const citable = citesBadly && citableCommands(session, await context.workspace.repository.treeOf(snapshot.commit));
  await lease.step(async (tx) => {
    await lease.record(tx, 'VERIFIED', verification);
    if (!goesBack || !rules.feedback) return lease.advance(tx, 'deliver', { verification });
    await session.append(tx, {
      role: 'user',
      kind: 'feedback',
      text: feedback(verification, gate, rules.feedback, citable),
    });
    const hasTimedOut = run.progress.hasTimedOut || timesOut(findings);
    await lease.advance(tx, 'work', { verification, failedRounds: round, hasTimedOut });
  });
}

async function concernsOf(
  context: WorkspaceContext,
  gate: Gate,
  commit: string,
  rules: VerifyRules,
): Promise<Unrendered<Concern>[]> {
  const { engine, start, workspace } = context;
  const { repository, spec } = workspace;
  // Nobody would be shown them.
  if (!rules.lands && gate.checks.length === 0 && !gate.isVerified) return [];
  const changesFrom = async (base: string) => (base === commit ? [] : new Comparison(repository, base, commit).files());
  const files = await changesFrom(start.upstream);
  const judges = [...commandsOf(gate.checks), ...(gate.laterChecks ?? [])];
  const concerns = await findConcerns(repository, start, commit, files, judges);
  // Only a task's own branch lands. What a parent did in the user's folder has none, and lands with it.
  if (spec.inPlace || !rules.lands) return concerns;
  const base = (spec.parents.some(({ inPlace }) => inPlace) && start.bases[0]) || start.upstream;
  if (base === commit) return concerns;
  const all = base === start.upstream ? files : await changesFrom(base);
  return [...(await findHarms(repository, base, commit, all, await knownSecrets(engine, spec))), ...concerns];
}

/** Sends the work back to its agent, once for each kind of fault, and says whether it did. */
async function question(
  context: WorkspaceContext,
  rules: VerifyRules,
  harms: Unrendered<Concern>[],
  caveats: Caveat[] = [],
  checks: CheckResult[] = [],
) {
  const { lease, run, session } = context;
  const { questioned = [], failedRounds } = run.progress;
  const kinds = [...harms, ...caveats].map(({ kind }) => kind);
  // What is checked again may be a person's edit, or a fault that the agent has already stood by.
  const isAgents = rules.lands && rules.feedback && !(run.spec.recheck && failedRounds === 0);
  if (!isAgents || kinds.every((kind) => questioned.includes(kind))) return false;
  await lease.step(async (tx) => {
    await lease.record(tx, 'WORK_QUESTIONED', { concerns: harms, caveats });
    await session.append(tx, { role: 'user', kind: 'feedback', text: questionText(harms, caveats, checks) });
    await lease.advance(tx, 'work', { questioned: [...new Set([...questioned, ...kinds])] });
  });
  return true;
}

/** Nothing is returned if the work has gone back to its agent. */
async function examine(context: WorkspaceContext, gate: Gate, rules: VerifyRules): Promise<Round | undefined> {
  const { lease, workspace, sandbox, start } = context;
  const taken = await takeSnapshot(context, rules);
  const { snapshot, refusals } = rules.hooks
    ? await runHooks(context, taken, rules.hooks)
    : { snapshot: taken, refusals: [] };
  const concerns = await concernsOf(context, gate, snapshot.commit, rules);
  if (await question(context, rules, concerns.filter(isHarm))) return undefined;
  await context.project.share([snapshot.commit]);
  await lease.write(async (tx) => {
    await context.updateRecord(tx, { saved: savedAs(context, snapshot.commit) });
    await lease.advance(tx, 'verify', { round: { snapshot } });
  });

  const unresolved = await withConflictMarkers(workspace.repository, snapshot.commit, start.conflicts.files);
  const submoduleEdits = await workspace.submoduleEdits();
  const credentials = gate.isVerified ? await credentialsOf(context, snapshot.commit) : [];
  const commands = unresolved.length > 0 || submoduleEdits.length > 0 ? [] : commandsOf(gate.checks);
  const checked = await checkRound(context, commands, snapshot, !mayRepair(context, gate, rules));
  if (await question(context, rules, [], checked.caveats?.filter(needsOwnFiles), checked.checks)) return undefined;
  const base = (await rules.base?.(context)) ?? start.upstream;
  const isToBeProved =
    gate.mustProve && [...refusals, ...checked.checks].every(({ passed }) => passed) && checked.checks.length > 0;
  const checks = isToBeProved
    ? await withProof(context, { base, commit: snapshot.commit }, commands, checked.checks)
    : checked.checks;
  const findings = {
    ...checked,
    base,
    has_changes: rules.lands ? await workspace.repository.differ(base, snapshot.commit) : undefined,
    checks: [...refusals, ...checks],
    concerns: [...concerns, ...fewerTests(checks)],
    unresolved,
    submoduleEdits,
    credentials,
    sandbox: (await sandbox.kind()) !== 'none',
  };
  const round = { snapshot, findings };
  await lease.step((tx) => lease.advance(tx, 'verify', { round }));
  return round;
}

/** What the agent cited was about its own commit, and cannot be held against a person's edit of that. */
async function credentialsOf(context: WorkspaceContext, commit: string) {
  const { spec, progress } = context.run;
  return spec.recheck && progress.failedRounds === 0 ? spec.recheck.credentials : matchCredentials(context, commit);
}

async function takeSnapshot(context: WorkspaceContext, rules: VerifyRules): Promise<Snapshot> {
  const { engine, lease, run, workspace } = context;
  const { round: earlier, claim } = run.progress;
  if (earlier && !workspace.spec.inPlace) {
    await workspace.snapshots.restore(earlier.snapshot);
    return earlier.snapshot;
  }
  await lease.begin({ action: 'saving', detail: '' });
  const message = rules.commitMessage ?? commitMessage(run.spec.title, claim?.summary);
  return workspace.snapshots.take(context.start, withoutSecrets(message, await knownSecrets(engine, workspace.spec)));
}

export function assertPassed({ progress: { verification } }: Run): void {
  if (!verification || verification.passed || verification.accepted) return;
  const { reason, error_logs: output } = verification;
  if (!timesOut(verification)) throw new MusterError('checks_failed', reason, { output });
  throw new MusterError('checks_failed', sentences(reason, say.timedOutTwice), { output, is_final: true });
}
