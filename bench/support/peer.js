// LangGraph, in a process of its own. It does what it is sent, and answers with the time that this took.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Annotation, END, Send, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import { ChatOpenAI } from '@langchain/openai';
import { createAgent, tool } from 'langchain';
import { z } from 'zod';

const [baseURL, folder] = process.argv.slice(2);
const checkpointer = SqliteSaver.fromConnString(join(folder, 'peer.db'));
// As in Muster, a commit is on the disk before the work goes on.
checkpointer.db.pragma('journal_mode = wal');
checkpointer.db.pragma('synchronous = full');

const modelOf = (model) => new ChatOpenAI({ model, apiKey: 'none', configuration: { baseURL } });
const finish = tool(({ summary }) => summary, {
  name: 'finish',
  schema: z.object({ summary: z.string() }),
  returnDirect: true,
});
const read = tool(({ path }) => readFile(join(folder, path), 'utf8'), {
  name: 'read',
  schema: z.object({ path: z.string() }),
});
const instant = modelOf('instant').bindTools([finish]);
const agent = createAgent({ model: modelOf('instant'), tools: [finish] });
/** As a subgraph, an agent keeps its transcript in the graph's checkpoints. A bare call keeps none, and runs no tool. */
const tasks = {
  agent: async (content) => (await agent.invoke({ messages: [{ role: 'user', content }] })).messages.at(-1).content,
  call: async (content) => (await instant.invoke(content)).tool_calls[0].args.summary,
};

/** Each gives a graph, its input, and how many results to expect in its output. */
const works = {
  // A node that loops is quicker than a graph of as many nodes as hops.
  chain: (count, doTask) => [
    new StateGraph(Annotation.Root({ done: Annotation(), result: Annotation() }))
      .addNode('task', async ({ done, result }) => ({ done: done + 1, result: await doTask(`After: ${result}`) }))
      .addEdge(START, 'task')
      .addConditionalEdges('task', ({ done }) => (done < count ? 'task' : END))
      .compile({ checkpointer }),
    { done: 0 },
    ({ done }) => done,
  ],
  independent: (count, doTask) => [
    new StateGraph(Annotation.Root({ done: Annotation({ reducer: (sum) => sum + 1, default: () => 0 }) }))
      .addNode('task', async ({ index }) => ({ done: await doTask(`Task ${index}`) }))
      .addConditionalEdges(START, () => Array.from({ length: count }, (_, index) => new Send('task', { index })))
      .compile({ checkpointer }),
    {},
    ({ done }) => done,
  ],
  steps: (count) => [
    createAgent({ model: modelOf(`steps-${count}`), tools: [read, finish], checkpointer }),
    { messages: [{ role: 'user', content: 'Read the file.' }] },
    ({ messages }) => messages.filter(({ name }) => name === 'read').length,
  ],
};

process.on('message', async ({ work, count, task }) => {
  const [graph, input, resultsIn] = works[work](count, tasks[task]);
  const since = performance.now();
  const output = await graph.invoke(input, {
    ...{ durability: 'sync', maxConcurrency: 8, recursionLimit: 1e6 },
    configurable: { thread_id: crypto.randomUUID() },
  });
  if (resultsIn(output) !== count) throw new Error(`LangGraph did ${resultsIn(output)} of ${count}.`);
  process.send(performance.now() - since);
});
