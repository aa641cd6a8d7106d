// Builds a request from the transcript. History is repaired here, for each request, and never rewritten.
import type { LanguageModelV3Message, LanguageModelV3Prompt } from '@ai-sdk/provider';
import type { ModelRequest } from '../../platform/models/call.ts';
import type { Model } from '../../platform/models/catalog.ts';
import { estimateTokens } from '../../platform/models/usage.ts';
import {
  type AssistantMessage,
  type Entry,
  isOfKind,
  isReply,
  isSummary,
  type UserMessage,
} from '../sessions/entry.ts';
import type { Session } from '../sessions/session.ts';
import { declarationOf, parseArguments } from '../tools/arguments.ts';
import type { Tool } from '../tools/tool.ts';

type Content<Role> = Extract<LanguageModelV3Message, { role: Role }>['content'];

/** The entries that requests still carry word for word. */
export function liveEntries(entries: Entry[]): Entry[] {
  return entries.slice(entries.findLast(isSummary)?.message.keepFrom ?? 0).filter((entry) => !isSummary(entry));
}

function asSaid({ kind, text, forModel = text }: UserMessage): string {
  return kind === 'person' ? `# A note from the person\n\n${forModel}` : forModel;
}

/** After a compaction, what must not depend on the summary is restated from the stored transcript. */
export function restatement(entries: Entry[], keepFrom: number, summary: string): string {
  const dropped = entries.slice(0, keepFrom);
  const notes = dropped.filter(isOfKind('person')).map(({ message }) => asSaid(message));
  const latest = entries.findLast(isOfKind('chat'));
  const feedback = entries.findLast(isOfKind('feedback'));
  return [
    dropped.findLast(isOfKind('brief'))?.message.text,
    ...notes,
    feedback && feedback.seq < keepFrom && `# The last time your work was checked\n\n${feedback.message.text}`,
    `# Your work so far\n\nThe earlier conversation was replaced by this summary to save space. Your files are unchanged.\n\n${summary}`,
    latest && latest.seq < keepFrom && `# The latest message to you\n\n${asSaid(latest.message)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function replyMessages({ seq, message, calls }: Entry<AssistantMessage>, model: Model): LanguageModelV3Message[] {
  // Reasoning, signatures and id formats mean something only to the model that made them.
  const isOwn = message.model === model.name;
  const content: Content<'assistant'> = [];
  const results: Content<'tool'> = [];
  const usedIds = new Set<string>();
  for (const part of message.parts) {
    const providerOptions = isOwn ? part.metadata : undefined;
    if (part.type !== 'tool-call') {
      if (part.type === 'text' ? part.text.trim() : isOwn)
        content.push({ type: part.type, text: part.text, providerOptions });
      continue;
    }
    const position = results.length;
    // Nine letters and digits is the one form that every provider accepts.
    const neutralId = `c${seq.toString(36).padStart(5, '0')}${position.toString(36).padStart(3, '0')}`;
    const toolCallId = isOwn && part.id && !usedIds.has(part.id) ? part.id : neutralId;
    usedIds.add(toolCallId);
    const toolName = part.name.replaceAll(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
    const { text, isError } = calls[position]?.result ?? { text: 'This call was never run.', isError: true };
    content.push({ type: 'tool-call', toolCallId, toolName, input: parseArguments(part.input) ?? {}, providerOptions });
    results.push({
      type: 'tool-result',
      toolCallId,
      toolName,
      output: { type: isError ? 'error-text' : 'text', value: text.toWellFormed() },
    });
  }
  // Providers refuse an empty turn.
  if (content.every(({ type }) => type === 'reasoning')) content.push({ type: 'text', text: '(no reply)' });
  return [{ role: 'assistant', content }, ...(results.length > 0 ? [{ role: 'tool', content: results } as const] : [])];
}

export function buildPrompt(
  { systemPrompt = '', entries }: Pick<Session, 'systemPrompt' | 'entries'>,
  model: Model,
): LanguageModelV3Prompt {
  const prompt: LanguageModelV3Prompt = [{ role: 'system', content: systemPrompt }];
  // Some servers insist that the roles alternate.
  const say = (text: string) => {
    const last = prompt.at(-1);
    const previous = last?.role === 'user' ? last.content[0] : undefined;
    if (previous?.type === 'text') previous.text += `\n\n${text.toWellFormed()}`;
    else prompt.push({ role: 'user', content: [{ type: 'text', text: text.toWellFormed() }] });
  };
  const summary = entries.findLast(isSummary)?.message;
  if (summary) say(restatement(entries, summary.keepFrom, summary.text));
  for (const entry of liveEntries(entries)) {
    if (isReply(entry)) prompt.push(...replyMessages(entry, model));
    else if (entry.message.role === 'user') say(asSaid(entry.message));
  }
  return prompt;
}

export function entryTokens({ message, calls }: Entry): number {
  const said =
    message.role === 'assistant'
      ? message.parts.map((part) => (part.type === 'tool-call' ? part.input : part.text))
      : [message.text];
  return [...said, ...calls.map(({ result }) => result?.text ?? '')].reduce(
    (sum, text) => sum + estimateTokens(text) + 8,
    0,
  );
}

export function buildRequest(session: Session, model: Model, tools: Tool[]): ModelRequest {
  const { entries } = session;
  const prompt = buildPrompt(session, model);
  const declarations = tools.map(declarationOf);
  const summary = entries.findLast(isSummary);
  const opening = summary ? restatement(entries, summary.message.keepFrom, summary.message.text) : '';
  const sum = (some: Entry[]) => some.reduce((total, entry) => total + entryTokens(entry), 0);
  const estimate =
    estimateTokens(`${session.systemPrompt}${JSON.stringify(declarations)}${opening}`) + sum(liveEntries(entries));
  // The provider's own count of the last request corrects an estimate that is too low.
  const last = entries.findLast(isReply);
  const counted = last && last.seq > (summary?.seq ?? -1) ? last.message.usage.input + sum(entries.slice(last.seq)) : 0;
  return { model, prompt, tools: declarations, estimatedInput: Math.max(estimate, counted), cacheKey: session.id };
}
