interface Item {
  role?: string;
  id?: string;
  content?: string | { text: string }[];
}

/** The SDK writes an earlier reply in a short form that OpenAI's own schema lacks, and that strict servers refuse. */
export function withWholeReplies(body: string): string {
  const request: { input: Item[] } = JSON.parse(body);
  const input = request.input.map((item) => {
    if (item.role !== 'assistant' || !Array.isArray(item.content)) return item;
    if (!item.id) return { ...item, content: item.content.map(({ text }) => text).join('') };
    const content = item.content.map((part) => ({ annotations: [], ...part }));
    return { ...item, type: 'message', status: 'completed', content };
  });
  return JSON.stringify({ ...request, input });
}
