import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('request-keys', {
  badKey: [
    'An Idempotency-Key is 1 to 200 visible ASCII characters, such as a UUID.',
    'Idempotency-Key 应为 1 到 200 个可见 ASCII 字符，例如 UUID。',
  ],
  otherRequest: [
    'This Idempotency-Key was used for another request. Give each request a key of its own.',
    '这个 Idempotency-Key 已用于另一个请求。请为每个请求使用不同的键。',
  ],
  outcomeUnknown: [
    'The same request was sent before and has no answer, so it may have taken effect. Look whether it did before you send it anew.',
    '同样的请求此前已发送过，但没有得到答复，它可能已经生效。请先确认，再重新发送。',
  ],
});
