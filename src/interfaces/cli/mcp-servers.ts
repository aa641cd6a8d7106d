import { existsSync } from 'node:fs';
import { withNothingHidden } from '../../contract/approval.ts';
import { type McpServer, PROJECT_MCP_FILES } from '../../contract/mcp.ts';
import type { Env } from '../../platform/config/home.ts';
import { withClient } from './connection.ts';
import { indent, oneLine, printable, printJson, shellWord, Terminal } from './format.ts';
import { t } from './language.ts';
import { pickBoard } from './lookup.ts';
import { boardToAddTo } from './tasks.ts';

// `muster mcp list` and `muster mcp accept`.

interface Options {
  board?: string;
  json?: boolean;
}

const commandOf = ({ definition: { url, command = '', args = [] } }: McpServer) =>
  url ?? [command, ...args].map(shellWord).join(' ');

export function listMcpServers(options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const query = { board: pickBoard((await client.call('listBoards', {})).items, options.board)?.id };
    const { items, broken, hidden } = await client.call('listMcpServers', { query });
    const servers = await Promise.all(
      items.map(async (server) => ({
        ...server,
        ...(await client.call('testMcpServer', { name: server.name, query })),
      })),
    );
    const terminal = new Terminal();
    if (options.json) printJson({ servers, broken, hidden });
    for (const server of options.json ? [] : servers) {
      terminal.say(
        `${server.problem ? terminal.paint('red', '✗') : terminal.paint('green', '✓')} ${oneLine(server.name)} (${server.source})  ${oneLine(commandOf(server))}`,
      );
      terminal.say(
        indent(
          printable(
            server.problem ??
              t(
                `${server.tools.length} tools: ${server.tools.join(', ')}`,
                `${server.tools.length} 个工具：${server.tools.join(', ')}`,
              ),
          ),
          4,
        ),
      );
    }
    if (!query.board && PROJECT_MCP_FILES.some((name) => existsSync(name)))
      terminal.warn(
        t(
          'This project has no board yet, so its own servers are not listed. "muster mcp accept" or "muster task add" makes one.',
          '此项目还没有看板，因此未列出它自己的服务器。"muster mcp accept" 或 "muster task add" 会新建一个。',
        ),
      );
    else if (!options.json && items.length === 0)
      terminal.say(
        t(
          "There is no MCP server. Add one in Settings, or to .mcp.json in Muster's home or in the project.",
          '没有 MCP 服务器。请在设置中添加，或写入 Muster 主目录或项目中的 .mcp.json。',
        ),
      );
    for (const { message } of [...broken, ...hidden]) terminal.warn(message);
    return 0;
  });
}

export function acceptMcpServer(name: string, options: Options, env: Env): Promise<number> {
  const terminal = new Terminal(options.json);
  return withClient(env, async (client) => {
    const { id } = await boardToAddTo(client, options.board, terminal);
    const server = (await client.call('listMcpServers', { query: { board: id } })).items.find(
      (server) => server.name === name,
    );
    await client.call('acceptMcpServer', { id, name, body: { accepted: true, version: server?.version ?? 0 } });
    if (options.json) printJson({ ...server, is_accepted: true });
    else
      terminal.say(
        t(
          `Accepted, until it changes: ${withNothingHidden(JSON.stringify(server?.definition))}`,
          `已接受，内容改变后须重新接受：${withNothingHidden(JSON.stringify(server?.definition))}`,
        ),
      );
    return 0;
  });
}
