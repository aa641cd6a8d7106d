import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('runs', {
  shortage: [
    'This machine is out of processes, memory or open files ({sign}).',
    '这台机器的进程数、内存或可打开的文件数已耗尽（{sign}）。',
  ],
  remoteUnreachable: ["The repository's remote cannot be reached ({line}).", '无法连接仓库的远程地址（{line}）。'],
  workerKeepsDying: [
    "The worker died {count} times in a row at the same step. Check whether that step exhausts the machine's memory or kills Muster.",
    '工作进程在同一步连续退出了 {count} 次。请检查这一步是否耗尽了机器的内存，或终止了 Muster。',
  ],
});
