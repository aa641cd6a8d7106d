import { expect, test } from 'vitest';
import { findMentions, withoutPatterns } from './mentions.ts';

const agent = (id: string, ...mention_patterns: string[]) => ({
  id,
  name: id.toUpperCase(),
  identity: { name: null, mention_patterns },
});
const agents = [agent('notes', '@notes', '笔记助手'), agent('pro', '@notes pro'), agent('c', '@c++', 'Élan')];

test.each([
  ['@notes帮我整理今天的研究记录', ['notes']],
  ['请@NOTES整理', ['notes']],
  ['＠Ｎｏｔｅｓ，你好', ['notes']],
  ['ok，@notes。and', ['notes']],
  ['让笔记助手来', ['notes']],
  ['(@notes). Then @c++!', ['notes', 'c']],
  ['İİ 🐛 @notes', ['notes']],
  ['@notes pro, please', ['pro']],
  ['@notes produce a list', ['notes']],
  ['éLAN?', ['c']],
  ['write to me@notes.example', []],
  ['write to me@notes', []],
  ['写信给张三@notes.example', []],
  ['élan@example.com', []],
  ['@notesy @notes-bot @notes_2 @notes/core', []],
  ['https://example.com/@notes', []],
  ['mélan élans @cxx', []],
])('%s mentions %j', (text, ids) => {
  expect(findMentions(text, agents).map(({ agent }) => agent.id)).toEqual(ids);
});

test.each([
  ['@notes：帮我问 @C++', '帮我问 C'],
  ['Thanks, @notes!', 'Thanks, NOTES!'],
  ['@notes', 'NOTES'],
  ['@c++ knows', 'C knows'],
  ['@notes帮我整理', '帮我整理'],
  ['笔记助手，帮我整理', '帮我整理'],
  ['笔记助手册在哪里', '笔记助手册在哪里'],
  ['问问读书笔记助手。', '问问读书笔记助手。'],
])('a model reads %s as %s', (text, read) => {
  expect(withoutPatterns(text, findMentions(text, agents), 'notes')).toBe(read);
});
