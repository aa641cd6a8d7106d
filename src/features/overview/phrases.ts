import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('overview', {
  noCall: ['Message {seq} of "{id}" has no call {position}.', '"{id}" 的第 {seq} 条消息没有调用 {position}。'],
});
