// One streamed request to a model. It retries nothing and runs no tool.
import type {
  LanguageModelV3FunctionTool,
  LanguageModelV3Prompt,
  LanguageModelV3StreamPart,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import type { Clock } from '../clock.ts';
import type { Env } from '../config/home.ts';
import type { Model } from './catalog.ts';
import { clientFor, settingsFor, withCacheMarks } from './clients.ts';
import { FOR_THE_MESSAGE } from './compatible.ts';
import { counted } from './crowd.ts';
import { classifyFailure, type ModelFailure } from './failure.ts';
import { estimateTokens, noUsage, type Usage } from './usage.ts';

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

/** It has neither a reply nor a failure if the signal aborted it. */
export interface CallResult {
  usage: Usage;
  reply?: Reply;
  failure?: ModelFailure;
}

/** The SDKs put these with the reasons that they do not know, which some servers give for a whole reply. */
const BROKEN_OFF = /^(|error|aborted|insufficient_system_resource|OTHER|MISSING_THOUGHT_SIGNATURE)$/;

class ReplyBuilder {
  readonly parts: ReplyPart[] = [];
  readonly #open = new Map<string, ReplyPart & { text: string }>();
  #streamed = '';
  started = false;
  finish?: Extract<LanguageModelV3StreamPart, { type: 'finish' }>;

  add(part: LanguageModelV3StreamPart): void {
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
        break;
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
  }

  usage(estimatedInput: number): Usage {
    const reported: LanguageModelV3Usage | undefined = this.finish?.usage;
    if (!reported?.inputTokens.total) {
      return { ...noUsage, input: estimatedInput, output: estimateTokens(this.#streamed), estimated: true };
    }
    // Where OpenRouter has it.
    const written = Number(Object(reported.raw?.prompt_tokens_details).cache_write_tokens) || 0;
    const { total, cacheWrite = written } = reported.inputTokens;
    // DeepSeek has its own name for it.
    const cacheRead = reported.inputTokens.cacheRead || Number(reported.raw?.prompt_cache_hit_tokens) || 0;
    return { input: total, output: reported.outputTokens.total ?? 0, cacheRead, cacheWrite, estimated: false };
  }
}

export const callModel = (request: ModelRequest, options: CallOptions) => counted(readReply(request, options));

async function readReply(
  request: ModelRequest,
  { env, clock, stallTimeoutSeconds, signal, onDraft }: CallOptions,
): Promise<CallResult> {
  const { model, estimatedInput } = request;
  const client = await clientFor(model, env);
  const builder = new ReplyBuilder();
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  let cancelStall = clock.after(stallTimeoutSeconds * 1000, hangUp);
  signal.addEventListener('abort', hangUp);
  try {
    if (signal.aborted) return { usage: noUsage };
    const { stream, response } = await client.doStream({
      prompt: withCacheMarks(model, request.prompt),
      tools: request.tools.length > 0 ? request.tools : undefined,
      ...settingsFor(model, request.cacheKey),
      abortSignal: connection.signal,
    });
    const type = response?.headers?.['content-type'] ?? '';
    if (/html|application\/json/.test(type)) {
      const message = `${model.provider.baseUrl} answered with ${type}, not a model's stream. Check the provider's "base_url".`;
      return { usage: noUsage, failure: { kind: 'no_such_model', message } };
    }
    // Keep-alive pings are not parts, so they do not pass for progress.
    for await (const part of stream) {
      cancelStall();
      cancelStall = clock.after(stallTimeoutSeconds * 1000, hangUp);
      builder.add(part);
      const growing = 'delta' in part ? builder.parts.at(-1) : undefined;
      if (growing && growing.type !== 'tool-call')
        onDraft?.(growing.type === 'text' ? 'reply' : 'reasoning', growing.text);
    }
    // A stream that ends early raises no error; only the missing reason shows it.
    const reason = builder.finish?.finishReason;
    if (!reason || reason.unified === 'error' || (reason.unified === 'other' && BROKEN_OFF.test(reason.raw ?? ''))) {
      throw new Error(reason?.raw ? `it ended with ${reason.raw}` : 'the stream ended before the reply was complete');
    }
    const usage = builder.usage(estimatedInput);
    if (reason.unified === 'content-filter') {
      return {
        usage,
        failure: {
          kind: 'refused',
          message: `${model.name} declined to answer (${reason.raw}). Reword the task, or choose another model.`,
        },
      };
    }
    return { usage, reply: { parts: builder.parts, cutOff: reason.unified === 'length' } };
  } catch (error) {
    if (signal.aborted) return { usage: builder.usage(estimatedInput) };
    if (connection.signal.aborted) {
      const message = `The reply from ${model.name} stalled: nothing came for ${stallTimeoutSeconds} s (stall_timeout_seconds).`;
      return { usage: builder.usage(estimatedInput), failure: { kind: 'stalled', message } };
    }
    // A request that was turned down is not billed; one that broke off may be.
    return {
      usage: builder.started ? builder.usage(estimatedInput) : noUsage,
      failure: classifyFailure(error, model, clock.now()),
    };
  } finally {
    cancelStall();
    signal.removeEventListener('abort', hangUp);
    if (!builder.finish) connection.abort();
  }
}
