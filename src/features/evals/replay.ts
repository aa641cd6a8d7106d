// One candidate's try at one commit. It gets the commit's message and its parent's files, and is judged once, by the commit's tests.

import { limitsFrom } from '../../contract/budget.ts';
import { partsOfInstall, priorities } from '../../contract/plan.ts';
import type { Text } from '../../contract/text.ts';
import { atMost, verbatim } from '../../contract/text.ts';
import { subfolderNote } from '../../engine/agent/briefing.ts';
import type { RunContext, RunKind } from '../../engine/agent/context.ts';
import { agentLayers, systemPromptOf } from '../../engine/agent/layers.ts';
import { phasesOnACopy } from '../../engine/agent/on-a-copy.ts';
import { projectRules } from '../../engine/agent/project-rules.ts';
import { FINISH_REMINDER, TASK_CONSTRAINTS } from '../../engine/agent/prompt.ts';
import type { Engine } from '../../engine/engine.ts';
import { Park } from '../../engine/runs/lease.ts';
import { updateRun } from '../../engine/runs/queries.ts';
import type { Progress, Run } from '../../engine/runs/run.ts';
import type { ModelWork } from '../../engine/runs/spec.ts';
import { NO_SUBMISSION } from '../../engine/sessions/submission.ts';
import { checkedCopyOf, confirmFailures } from '../../engine/verify/checks.ts';
import { filesInCommit } from '../../engine/workspaces/project-files.ts';
import { isFailedSetup } from '../../engine/workspaces/set-up.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { toJson } from '../../platform/db/schema.ts';
import { Repository } from '../../platform/git/repository.ts';
import { newRowId } from '../../platform/ids.ts';
import { fenced, sections } from '../../platform/models/prompt-text.ts';
import { startFrom, withRealTests } from './history.ts';
import { say } from './phrases.ts';
import { cacheIdOf, checksFor, getEval, laneOfEntrant, noteChange, replaysOf, tidy, workspaceIn } from './records.ts';
import type { Case, EvalRecord, ReplayResult } from './tables.ts';

export interface ReplayWork extends ModelWork, Case {
  kind: 'replay';
  evalId: string;
}

declare module '../../engine/runs/run.ts' {
  interface Progress {
    /** For a replay: when its agent stopped, and why, if it did not say that it was done. */
    stopped?: { at: number; why?: Text };
  }
}

/** These failures are the candidate's own. Any other says nothing of it. */
const OWN_FAILURES = ['no_progress', 'model_refused'];

export const excerptOf = (output: unknown) =>
  String(output ?? '')
    .slice(0, 4000)
    .toWellFormed();

/** Each commit that has been found gets one for each candidate, and another where the last ended in an error. */
export async function queueReplays(
  engine: Engine,
  tx: Tx,
  record: EvalRecord,
  { retriesErrors = false } = {},
): Promise<void> {
  const known = await replaysOf(tx, record.id);
  for (const [ordinal, found] of record.cases.entries())
    for (const [entrant, { agent: agentId, model }] of record.entrants.entries()) {
      const earlier = known.find((each) => each.commit_id === found.commit && each.entrant === entrant);
      if (earlier && !(retriesErrors && earlier.result?.status === 'error')) continue;
      if (earlier) await tx.rows('replays', { id: earlier.id }).delete();
      const sessionId = newRowId('session');
      // Another model must not answer for the one that is being measured.
      const work: ReplayWork = {
        kind: 'replay',
        evalId: record.id,
        ...found,
        agentId,
        model,
        fallbackModels: [],
        approve: [],
      };
      const run = await engine.runs.create(tx, {
        sessionId,
        userId: record.userId,
        spec: { title: found.subject, work, workspace: workspaceIn(engine, record, sessionId, found.commit) },
        boardId: null,
        taskId: null,
        chatId: null,
        suspended: false,
        lane: laneOfEntrant(record.id, entrant),
        priority: priorities.indexOf('low'),
        age: record.createdAt,
        ordinal,
      });
      await tx.rows('replays').insert({
        id: sessionId,
        eval_id: record.id,
        commit_id: found.commit,
        entrant,
        run_id: run.id,
        result: toJson<ReplayResult | null>(null),
      });
    }
}

function briefOf(message: string, { workspace: { files, spec } }: RunContext, { checks }: EvalRecord): string {
  const [subject, ...body] = message.split('\n');
  const setUp = [spec.install && partsOfInstall(spec.install).run, spec.setup].filter(Boolean).join('\n');
  return sections(
    `# Your task: ${subject}`,
    body
      .filter((line) => !/^(Muster-[\w-]+|[\w-]+-by): /i.test(line))
      .join('\n')
      .trim(),
    '# Checks',
    `The task is given as the message of the commit that you are to make. When you finish, tests that you cannot see decide once whether it is done, and you get no second try. They replace the project's tests and yours, and run by:\n\n${checks.map(fenced).join('\n')}`,
    '# Workspace',
    `You work in ${files}, a git checkout of your own with no history. Commands have no network access.`,
    subfolderNote(spec),
    setUp && `Muster runs this there before your first command, so you need not:\n${fenced(setUp)}`,
  );
}

export function replayKind(engine: Engine): RunKind<ReplayWork> {
  const { db, env } = engine;
  const evalOf = (reader: Reader, { spec }: Run<ReplayWork>) => getEval(reader, spec.work.evalId);
  const sourceOf = async (run: Run<ReplayWork>) => new Repository((await evalOf(db, run)).project.gitDir, env);
  const note = (tx: Tx, { sessionId }: Run, result: ReplayResult) =>
    tx.rows('replays', { id: sessionId }).update({ result: toJson<ReplayResult | null>(result) });

  /** What the tests say against the work. Nothing, if they pass. */
  async function failureOf(context: RunContext<ReplayWork>, work: string): Promise<string | undefined> {
    const { run, workspace } = context;
    const checks = checksFor(await evalOf(db, run), run.spec.work.tests);
    const commit = await withRealTests(await sourceOf(run), workspace.repository, work, run.spec.work.commit, checks);
    const copy = checkedCopyOf(context, commit, 'check');
    try {
      const results = await confirmFailures(context, copy, checks, await copy(checks), {
        isDecisive: true,
        about: ({ timed_out }) => !timed_out,
      });
      return results.find(({ passed }) => !passed)?.withheld?.output;
    } catch (error) {
      if (!isFailedSetup(error)) throw error;
      return sections(error.message, String(error.details.output));
    }
  }

  async function judge(context: RunContext<ReplayWork>): Promise<void> {
    const { lease, run, workspace, readiness } = context;
    const cacheId = `${cacheIdOf(run.spec.work.evalId, run.spec.work.commit)}/judging`;
    // What the set-up builds from this work must not reach the cache of a candidate that is still at work, so the run comes back with another.
    if (workspace.spec.cacheId !== cacheId)
      throw new Park(async (tx) => {
        await lease.advance(tx, 'verify', { stopped: run.progress.stopped ?? { at: tx.now } });
        await engine.runs.setSpec(tx, run.id, { ...run.spec, workspace: { ...run.spec.workspace, cacheId } });
        return undefined;
      });
    await context.endProcesses();
    await readiness.needFiles();
    const { copyOf: commit = '', claim, stopped } = run.progress;
    const work = await workspace.snapshots.take({ commit, resultParents: [commit] }, 'The work');
    const failure = await failureOf(context, work.commit);
    await workspace.discard();
    await lease.write(async (tx) => {
      await note(tx, run, {
        status: failure === undefined ? 'solved' : 'unsolved',
        claimed: !!claim,
        summary: atMost(stopped?.why ?? verbatim(claim?.summary ?? ''), 2000),
        output: excerptOf(failure),
        duration_ms: (stopped?.at ?? 0) - (run.startedAt ?? 0),
      });
      await lease.complete(tx, NO_SUBMISSION);
    });
    await tidy(engine, await evalOf(db, run));
  }

  const onACopy = phasesOnACopy<ReplayWork>({
    commit: async ({ run, workspace }) => startFrom(await sourceOf(run), run.spec.work.parent, workspace.repository),
    async begin(context, commit) {
      const { run, session, workspace } = context;
      if (session.systemPrompt !== undefined) return async () => {};
      // The skills in the user's folder are those of today, so the layers are given no folder.
      const layers = (await agentLayers(engine, TASK_CONSTRAINTS, run.spec.work.agentId)).filter(
        ({ kind }) => kind !== 'delegation',
      );
      const rules = await projectRules(filesInCommit(workspace.repository, commit), workspace.spec.subfolder);
      const message = await (await sourceOf(run)).describe(run.spec.work.commit, '%B');
      const text = briefOf(message, context, await evalOf(db, run));
      return async (tx) => {
        await session.begin(tx, systemPromptOf(layers, rules));
        await session.append(tx, { role: 'user', kind: 'brief', text });
      };
    },
  });

  return {
    workspace: { isOffline: true },
    // It has no tool that reaches the web, a board or another conversation.
    loop: {
      groups: ['reading', 'commands'],
      ownTools: () => ['write', 'edit', 'finish', 'block'],
      reminder: FINISH_REMINDER,
      worksAlone: true,
    },
    phases: { ...onACopy, verify: judge },
    async allowance(reader, run) {
      const { maxCostUsd, entrants } = await evalOf(reader, run);
      const { downgrade_model: _, ...budget } = engine.profileOf(run.spec.work.agentId).budget;
      return {
        limits: limitsFrom(budget),
        plan: { max_cost_usd: Math.floor(((maxCostUsd ?? 0) * 1e6) / entrants.length) / 1e6 },
      };
    },
    async onChanged(tx, run) {
      const { wait, progress } = run;
      // An agent that gives up, or meets a limit of its own, is judged by what it has.
      if (wait?.byAgent || (wait?.reason === 'budget' && wait.error?.scope === 'task')) {
        const stopped = {
          at: tx.now,
          why: wait.byAgent ? wait.message : say.metOwnLimit({ limit: String(wait.error?.limit) }),
        };
        await updateRun(tx, { id: run.id, progress: toJson<Progress>({ ...progress, claim: undefined, stopped }) });
        await engine.runs.wake(tx, run, 'verify');
      }
      await noteChange(engine, tx, (run as Run<ReplayWork>).spec.work.evalId);
    },
    async onEnded(tx, run) {
      if (run.outcome?.status === 'failed') {
        const { code, message } = run.outcome.error;
        const status = OWN_FAILURES.includes(code) ? 'unsolved' : 'error';
        await note(tx, run, {
          status,
          claimed: false,
          summary: message,
          output: '',
          duration_ms: tx.now - (run.startedAt ?? tx.now),
        });
      }
      await noteChange(engine, tx, run.spec.work.evalId);
    },
  };
}
