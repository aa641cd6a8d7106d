import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('hosts', {
  serverIsDown: [
    'The Muster server that has this board\'s repository is not running. Start "muster serve" in the home where the board was made.',
    '存放这个看板仓库的 Muster 服务器没有运行。请在创建该看板的主目录中启动 "muster serve"。',
  ],
});
