import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('keep-awake', {
  noAnswer: ['It gave no answer.', '它没有响应。'],
});
