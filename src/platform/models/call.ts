// One streamed request to a model. It retries nothing and runs no tool.

import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3Prompt,
  LanguageModelV3StreamPart,
  SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import type { Clock } from '../clock.ts';
import type { Env } from '../config/home.ts';
import type { Model } from './catalog.ts';
import { FOR_THE_MESSAGE } from './chat-request.ts';
import { exchange } from './clients.ts';
import { endingOf } from './endings.ts';
import { classifyFailure, KnownFailure, type ModelFailure } from './failure.ts';
import { say } from './phrases.ts';
import { sendablePrompt, sendableTools } from './sendable.ts';
import { StallWatch } from './stall-watch.ts';
import { billedMicros, estimateTokens, noUsage, type Usage } from './usage.ts';
import { Wire } from './wire.ts';

/** `metadata` holds signatures that only the model that wrote the part can read. */
export type ReplyPart = (
  | { type: 'text' | 'reasoning'; text: string }
  | {
      type: 'tool-call';
      id: string;
      name: string;
      input: string /** Only for a call that an outside agent runs itself. */;
      detail?: string;
    }
) & { metadata?: SharedV3ProviderMetadata };

export interface Reply {
  parts: ReplyPart[];
  /** The output limit ended the reply. */
  cutOff: boolean;
}

export interface ModelRequest {
  model: Model;
  prompt: LanguageModelV3Prompt;
  tools: LanguageModelV3FunctionTool[];
  /** Stands in for the provider's count when it sends none. */
  estimatedInput: number;
  /** Requests with one key share a prefix. */
  cacheKey: string;
}

export interface CallOptions {
  env: Env;
  clock: Clock;
  stallTimeoutSeconds: number;
  signal: AbortSignal;
  /** Gets the whole of the part that is being written, each time it grows. */
  onDraft?(kind: 'reply' | 'reasoning', text: string): void;
}

/** A result has neither a reply nor a failure if the signal aborted it. */
export interface CallResult {
  usage: Usage;
  reply?: Reply;
  failure?: ModelFailure;
}

class ReplyBuilder {
  readonly parts: ReplyPart[] = [];
  readonly #open = new Map<string, ReplyPart & { text: string }>();
  #streamed = '';
  started = false;
  finish?: Extract<LanguageModelV3StreamPart, { type: 'finish' }>;

  /** Returns the block that has grown, if one has. */
  add(part: LanguageModelV3StreamPart): (ReplyPart & { text: string }) | undefined {
    this.started = true;
    if ('delta' in part) this.#streamed += part.delta;
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const type = part.type.startsWith('text') ? 'text' : 'reasoning';
        const key = `${type} ${part.id}`;
        let block = part.type.endsWith('start') ? undefined : this.#open.get(key);
        if (!block) {
          block = { type, text: '' };
          this.#open.set(key, block);
          this.parts.push(block);
        }
        if ('delta' in part) block.text += part.delta;
        block.metadata = part.providerMetadata ?? block.metadata;
        return 'delta' in part ? block : undefined;
      }
      case 'tool-call':
        this.parts.push({
          type: 'tool-call',
          id: part.toolCallId,
          name: part.toolName,
          input: part.input,
          metadata: part.providerMetadata,
        });
        break;
      case 'finish':
        this.finish = part;
        if (part.providerMetadata?.[FOR_THE_MESSAGE] && this.parts[0])
          this.parts[0].metadata = {
            ...this.parts[0].metadata,
            [FOR_THE_MESSAGE]: part.providerMetadata[FOR_THE_MESSAGE],
          };
        break;
      case 'error':
        throw part.error;
    }
    return undefined;
  }

  usage({ model, estimatedInput }: ModelRequest): Usage {
    const reported = this.finish?.usage;
    if (!reported?.inputTokens.total) {
      return { ...noUsage, input: estimatedInput, output: estimateTokens(this.#streamed), estimated: true };
    }
    const { total, cacheRead = 0, cacheWrite = 0 } = reported.inputTokens;
    const usage = { input: total, output: reported.outputTokens.total ?? 0, cacheRead, cacheWrite, estimated: false };
    const billed = billedMicros(model, reported.raw);
    return billed === undefined ? usage : { ...usage, billedMicros: billed };
  }

  /** Throws unless the reply can be used. */
  reply(): Reply {
    const reason = this.finish?.finishReason ?? { unified: 'other', raw: undefined };
    const ending = endingOf(reason);
    if (ending !== 'whole' && ending !== 'cut_off')
      throw new KnownFailure(ending, reason.raw ? say.endedWith({ reason: reason.raw }) : say.streamEnded);
    const calls = this.parts.filter((part) => part.type === 'tool-call');
    if (ending === 'whole' && calls.some(({ name }) => !name)) throw new KnownFailure('bad_reply', say.namelessCall);
    if (calls.length === 0 && /^(tool|function)_/.test(reason.raw ?? ''))
      throw new KnownFailure('bad_reply', say.endedWithoutCall({ reason: reason.raw }));
    return { parts: this.parts, cutOff: ending === 'cut_off' };
  }
}

export async function callModel(
  request: ModelRequest,
  { env, clock, stallTimeoutSeconds, signal, onDraft }: CallOptions,
): Promise<CallResult> {
  if (signal.aborted) return { usage: noUsage };
  const { model, cacheKey } = request;
  const builder = new ReplyBuilder();
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  const watch = new StallWatch(clock, stallTimeoutSeconds, hangUp);
  signal.addEventListener('abort', hangUp);
  try {
    await exchange({
      model,
      prompt: sendablePrompt(request.prompt, model),
      tools: sendableTools(request.tools),
      cacheKey,
      wire: new Wire(env, () => watch.noteBytes()),
      signal: connection.signal,
      onPart(part) {
        watch.noteProgress();
        const grown = builder.add(part);
        if (grown) onDraft?.(grown.type === 'text' ? 'reply' : 'reasoning', grown.text);
      },
    });
    return { usage: builder.usage(request), reply: builder.reply() };
  } catch (error) {
    if (signal.aborted) return { usage: builder.usage(request) };
    const cause = watch.stall ? new KnownFailure('stalled', watch.stall) : error;
    // A request that was turned down is not billed; one that broke off may be.
    const usage = builder.started || watch.stall ? builder.usage(request) : noUsage;
    return { usage, failure: classifyFailure(cause, model, clock.now()) };
  } finally {
    watch.stop();
    signal.removeEventListener('abort', hangUp);
    connection.abort();
  }
}
