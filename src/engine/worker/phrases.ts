import { definePhrases } from '../../contract/text.ts';

export const say = definePhrases('worker', {
  atCheckpoint: [
    'It is stopped at a checkpoint, with its files and its conversation.',
    '它已停在检查点，文件和对话都已保留。',
  ],
  subAgentAtCheckpoint: [
    'The sub-agent "{actor}" is stopped at a checkpoint, with its files and its conversation.',
    '子智能体“{actor}”已停在检查点，文件和对话都已保留。',
  ],
  diskFull: ['A disk is full. Make room, and it goes on. {cause}', '有一块磁盘已满。腾出空间后它会继续。{cause}'],
  onHost: [
    'On {hostname} (pid {pid}), which has its own keys and config.json:',
    '在 {hostname}（pid {pid}）上，那里有它自己的密钥和 config.json：',
  ],
  triedShortly: ['It is tried again shortly.', '稍后会再试。'],
  tryOrReport: [
    'Let it try again. If that does not help, report it with its stack.',
    '让它再试一次。如果仍然不行，请附上调用栈报告这个问题。',
  ],
  defect: [
    'Muster met an error of its own ({cause}). The work is kept. {next}',
    'Muster 自身出错（{cause}）。成果已保留。{next}',
  ],
});
