import { useMutation } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import { useState } from 'react';
import { withNothingHidden } from '../../src/contract/approval.ts';
import type { McpServer } from '../../src/contract/mcp.ts';
import { api } from '../data/api.ts';
import { reread, useApi } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Confirmation } from '../ui/confirmation.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { Fold } from '../ui/fold.tsx';
import { Checkbox, Field, Form, Input, TextArea, toLines } from '../ui/form.tsx';
import { plural } from '../ui/format.ts';
import { BrokenFiles, sourceNames, useProject } from '../ui/found-files.tsx';
import { Output } from '../ui/markdown.tsx';
import { t } from '../ui/preferences.ts';
import { Notice, Problem } from '../ui/problem.tsx';
import { Pending } from '../ui/states.tsx';
import { SaveRow, Section } from './section.tsx';

const asLines = (pairs: Record<string, string> = {}, between: string) =>
  Object.entries(pairs)
    .map((pair) => pair.join(between))
    .join('\n');

function toPairs(text: string, between: string): Record<string, string> | undefined {
  const pairs = toLines(text).map((line) => {
    const at = line.indexOf(between);
    if (at < 1)
      throw new Error(
        t(`“${line}” needs a name, “${between}” and a value.`, `“${line}”应写成名称、“${between}”和值。`),
      );
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

function Trial({ name, board }: { name: string; board?: string }) {
  const trial = useMutation({
    mutationFn: () => api.call('testMcpServer', { name, query: { board } }),
    onSuccess: () => reread('listMcpServers'),
  });
  const tools = trial.data && !trial.data.problem && trial.data.tools;
  return (
    <>
      <Button className="start" busy={trial.isPending} onClick={() => trial.mutate()}>
        {t('Test', '测试')}
      </Button>
      <Problem error={trial.error} />
      {tools && (
        <Notice
          tone="good"
          role="status"
          icon={CircleCheck}
          title={t(plural(tools.length, 'tool'), `${tools.length} 个工具`)}
        >
          {tools.join(', ')}
        </Notice>
      )}
    </>
  );
}

function ServerForm({
  server,
  taken = [],
  onSaved,
}: {
  server?: McpServer;
  taken?: string[];
  onSaved?(name: string): void;
}) {
  const { definition: old = {} } = server ?? {};
  const saved = {
    name: server?.name ?? '',
    target: old.url ?? old.command ?? '',
    args: old.args?.join('\n') ?? '',
    env: asLines(old.env, '='),
    headers: asLines(old.headers, ': '),
    isConfined: old.sandbox !== false,
  };
  const [edits, setEdits] = useState<Partial<typeof saved>>({});
  const typed = { ...saved, ...edits };
  const control = (name: Exclude<keyof typeof saved, 'isConfined'>) => ({
    value: typed[name],
    onChange: (value: string) => setEdits({ ...edits, [name]: value }),
  });
  const [name, target] = [typed.name.trim(), typed.target.trim()];
  const isRemote = /^(https?:\/\/|\$\{\w*URL)/i.test(target);
  const saving = useMutation({
    async mutationFn() {
      if (taken.includes(name))
        throw new Error(t(`There is already a server “${name}”.`, `已有名为“${name}”的服务器。`));
      const own = isRemote
        ? { type: 'http', url: target, headers: toPairs(typed.headers, ':') }
        : {
            command: target,
            args: toLines(typed.args),
            env: toPairs(typed.env, '='),
            cwd: old.cwd,
            sandbox: typed.isConfined ? undefined : false,
          };
      await api.call('saveMcpServer', {
        name,
        body: { ...own, timeout_seconds: old.timeout_seconds, disabled: old.disabled },
      });
      await reread('listMcpServers');
    },
    onSuccess() {
      setEdits({});
      onSaved?.(name);
    },
  });
  const remove = () =>
    openDialog(
      <Confirmation
        title={t(`Remove ${name}?`, `移除 ${name}？`)}
        action={t('Remove', '移除')}
        run={() => api.call('removeMcpServer', { name })}
      >
        <p>
          {t(
            'Agents lose its tools, and those that require it cannot start.',
            '智能体将失去它的工具，必需它的智能体将无法启动。',
          )}
        </p>
      </Confirmation>,
    );
  const variable = `$${'{NAME}'}`;
  const secrets = t(
    `One a line. ${variable} is read from Muster’s environment.`,
    `每行一个。${variable} 会从 Muster 的环境变量中读取。`,
  );
  return (
    <Form onSubmit={saving.mutate} busy={saving.isPending}>
      <div className="fields">
        <Field label={t('Name', '名称')}>
          <Input code required readOnly={!!server} {...control('name')} />
        </Field>
        <Field label={t('Command or address', '命令或地址')}>
          <Input code required placeholder="npx" {...control('target')} />
        </Field>
      </div>
      {isRemote ? (
        <Field label={t('Headers', '请求头')} hint={secrets}>
          <TextArea code rows={1} placeholder="Authorization: Bearer …" {...control('headers')} />
        </Field>
      ) : (
        <>
          <div className="fields">
            <Field
              label={t('Arguments', '参数')}
              hint={t('One a line. A folder that is named here is open to it.', '每行一个。在此列出的文件夹对它开放。')}
            >
              <TextArea code rows={2} {...control('args')} />
            </Field>
            <Field label={t('Variables', '环境变量')} hint={secrets}>
              <TextArea code rows={2} placeholder="KEY=value" {...control('env')} />
            </Field>
          </div>
          <Checkbox checked={typed.isConfined} onChange={(isConfined) => setEdits({ ...edits, isConfined })}>
            {t('Run it in the sandbox', '在沙箱中运行')}
          </Checkbox>
        </>
      )}
      <Problem error={saving.error} />
      <SaveRow isDirty={Object.keys(edits).length > 0} saving={saving}>
        {server && (
          <Button tone="quiet" onClick={remove}>
            {t('Remove…', '移除…')}
          </Button>
        )}
      </SaveRow>
    </Form>
  );
}

function Acceptance({
  server: { name, path, definition, version, is_accepted },
  board,
}: {
  server: McpServer;
  board: string;
}) {
  const deciding = useMutation({
    mutationFn: () => api.call('acceptMcpServer', { id: board, name, body: { accepted: !is_accepted, version } }),
    onSettled: () => reread('listMcpServers'),
  });
  return (
    <>
      <code className="hint whole">{path}</code>
      <Output text={withNothingHidden(JSON.stringify(definition, null, 2))} />
      {!is_accepted && (
        <p className="muted">
          {t(
            'It starts only once you accept it, and again after each change. It gets the variables that it names.',
            '接受后它才会启动，每次修改后都需重新接受。它会得到其中引用的环境变量。',
          )}
        </p>
      )}
      <Problem error={deciding.error} />
      <Button
        className="start"
        tone={is_accepted ? undefined : 'primary'}
        busy={deciding.isPending}
        onClick={() => deciding.mutate()}
      >
        {is_accepted ? t('Stop using it', '停止使用') : t('Accept', '接受')}
      </Button>
    </>
  );
}

export function McpSettings() {
  const { board, picker } = useProject();
  const servers = useApi('listMcpServers', { query: { board } }, { keepPrevious: true, changesUnseen: true });
  const [added, setAdded] = useState('');
  if (!servers.data) return <Pending of={servers} />;
  const { items, broken } = servers.data;
  return (
    <Section
      title={t('MCP servers', 'MCP 服务器')}
      about={t(
        'Their tools go to every agent that does not disable them. A project’s come from its .mcp.json.',
        '未禁用它们的智能体都能使用其工具。项目的服务器来自其 .mcp.json。',
      )}
    >
      {picker}
      <div className="panel settings-list">
        {items.map((server) => (
          <Fold
            key={server.name}
            startsOpen={server.name === added}
            summary={
              <>
                <strong className="grow clip">{server.name}</strong>
                {server.problem ? (
                  <span className="tag" data-tone="error">
                    {t('Unavailable', '不可用')}
                  </span>
                ) : (
                  !server.is_accepted && (
                    <span className="tag" data-tone="warning">
                      {t('Not accepted', '未接受')}
                    </span>
                  )
                )}
                <span className="tag">{sourceNames[server.source]}</span>
              </>
            }
          >
            {server.problem && <Notice tone="error">{server.problem}</Notice>}
            {server.source === 'home' ? (
              <ServerForm server={server} />
            ) : (
              <Acceptance server={server} board={board ?? ''} />
            )}
            {server.is_accepted && <Trial name={server.name} board={board} />}
          </Fold>
        ))}
        <Fold
          key={`after ${added}`}
          startsOpen={items.length === 0}
          summary={<strong>{t('Add a server…', '添加服务器…')}</strong>}
        >
          <ServerForm taken={items.flatMap(({ name, source }) => (source === 'home' ? name : []))} onSaved={setAdded} />
        </Fold>
      </div>
      <BrokenFiles files={broken} />
    </Section>
  );
}
