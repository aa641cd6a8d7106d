import { amountText } from '../../contract/budget.ts';
import type { MusterEvent } from '../../contract/events.ts';
import { caveatText, concernText } from '../../contract/receipt.ts';
import type { Waiting } from '../../contract/task.ts';
import { oneLine, shellWord, untilText, waitTimes } from './format.ts';
import { undoneText } from './receipt.ts';

/** An event as a line for a person, or nothing when it is only bookkeeping. */
export function describeEvent(event: MusterEvent): string | undefined {
  const text = describe(event);
  return text && event.actor ? `[${oneLine(event.actor)}] ${text}` : text;
}

function describe(event: MusterEvent): string | undefined {
  switch (event.kind) {
    case 'STATUS_CHANGED': {
      const { to, reason, cause, message = '', since, until } = event.data;
      if (to === 'running' && event.data.landing) return 'landing';
      if (to === 'ready' || reason === 'dependency') return undefined;
      // The task that met the red target has said it all.
      if (cause === 'behind_red_target') return 'waits for the target to be mended';
      return to === 'blocked'
        ? `blocked (${waitName({ reason, cause })})${until ? ` ${waitTimes({ reason, since, until })}` : ''}: ${oneLine(message)}`
        : to;
    }
    case 'RUN_ENDED':
      if (event.actor && event.actor !== 'verifier' && !event.data.error) return event.data.outcome;
      return event.data.error && event.data.error.code !== 'landing_failed'
        ? `${event.actor ? '' : 'attempt '}failed: ${oneLine(event.data.error.message)}`
        : undefined;
    case 'RUN_QUEUED':
      return event.data.not_before ? `waits to retry ${untilText(event.data.not_before)}` : undefined;
    case 'RUN_RECLAIMED':
      return 'its worker died; resuming from the last step';
    case 'MOVED':
      return `goes on at ${oneLine(event.data.host)}${event.data.lost.length > 0 ? `, without the changes of: ${oneLine(event.data.lost.join('; '))}` : ''}`;
    case 'WORKSPACE_REMOVED':
      return event.data.ref
        ? `its folder is removed, and its files are kept as ${event.data.ref}${event.data.agent_git ? `, and its agent's own commits in ${event.data.agent_git}` : ''}`
        : undefined;
    case 'CONFLICT':
      return `conflict in ${oneLine(event.data.files.join(', '))}`;
    case 'COMMAND_STARTED':
      return `${event.data.purpose === 'landing' ? 'check on the merged tree' : actionName(event.data.purpose)}: ${oneLine(event.data.command.replaceAll('\n', ' ⏎ '))}`;
    case 'TOOL_STARTED':
      return `${event.data.tool}: ${oneLine(event.data.detail)}`;
    case 'TOOL_FINISHED':
      if (event.data.tool === 'verdict' && !event.data.is_error) return `says: ${oneLine(event.data.detail)}`;
      return event.data.tool === 'finish' && !event.data.is_error
        ? `says it is done: ${oneLine(event.data.detail)}`
        : undefined;
    case 'MODEL_CALL_ENDED':
      return event.data.error && oneLine(event.data.error);
    case 'DELEGATED':
      return event.data.by === 'muster' ? `hands the message to ${oneLine(event.data.keys.join())}` : undefined;
    case 'STOP_REQUESTED':
      return event.data.strategy === 'graceful' ? 'ends after this step' : 'stops at a checkpoint';
    case 'BUDGET_LOW': {
      const { limit, used, allowed, model } = event.data;
      return `has used ${amountText(limit, used)} of ${amountText(limit, allowed)}, and ${model ? `moves to ${model} to finish` : 'is told to finish'}`;
    }
    case 'COMPACTED':
      return 'compacted its conversation';
    case 'VERIFIED':
      return event.data.passed
        ? `checks passed on ${event.data.commit.slice(0, 7)}`
        : `not accepted: ${oneLine(event.data.reason)}`;
    case 'ACCEPTED':
      return 'accepted by a person, although its checks failed';
    case 'BROUGHT_UP_TO_DATE':
      return 'is brought up to date with its parents';
    case 'LANDING_REFUSED':
      return `cannot land, and goes back to work: ${oneLine(event.data.message)}`;
    case 'LANDING_CANCELLED':
      return 'landing cancelled';
    case 'LANDED':
      return `landed on ${event.data.target}${event.data.commit ? ` as ${event.data.commit.slice(0, 7)}` : ''}`;
    case 'LANDING_UNDONE':
      return `no longer landed: its work was ${undoneText(event.data.how, event.data.target)}`;
    case 'APPROVAL_OUTDATED':
      return `has changed since you approved ${event.data.approved.slice(0, 7)}, and waits for another look`;
    case 'RECHECKED':
      return event.data.edited ? "is checked again, with a person's edits" : 'is checked again';
    case 'WORK_QUESTIONED':
      return `goes back to its agent: ${oneLine([...event.data.concerns.map(concernText), ...event.data.caveats.map(caveatText)].join(' '))}`;
    case 'REVISION_DROPPED':
      return 'its revision is stopped, and it keeps the result that it had';
    case 'PULL_REQUEST_CHANGED':
      return `pull request into ${event.data.base} is ${event.data.state}: ${oneLine(event.data.url)}`;
    case 'COMMENTED':
      return `comment: ${oneLine(event.data.text)}`;
    case 'MESSAGE_SENT':
      return `message: ${oneLine(event.data.text)}`;
    case 'APPROVAL_DECIDED':
      return [event.data.approved ? 'accepted' : 'rejected', event.data.note && oneLine(event.data.note)]
        .filter(Boolean)
        .join(': ');
    case 'EDITED':
      return `edited: ${event.data.fields.join(', ')}`;
    case 'PROVIDER_PAUSED': {
      const { provider, reason, since, until } = event.data;
      return until
        ? `${provider} is paused ${waitTimes({ reason, since, until })}. To ${reason === 'outage' ? 'try' : 'end that'} now: muster provider resume ${shellWord(provider)}`
        : undefined;
    }
    case 'PROVIDER_RESUMED':
      return `${event.data.provider} is resumed`;
    default:
      return undefined;
  }
}

export function actionName(action: string): string {
  return action === 'baseline' ? 'check without this work' : action;
}

export const waitName = ({ reason, cause }: Partial<Waiting>) =>
  cause === 'target_red' || cause === 'behind_red_target' ? 'red target' : (cause?.replaceAll('_', ' ') ?? reason);
