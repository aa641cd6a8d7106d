import { useMutation } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import { useId, useState } from 'react';
import { cloudTypes, type ProviderType } from '../../src/contract/config.ts';
import type { Connection, ConnectionTest, Provider } from '../../src/contract/settings.ts';
import { api } from '../data/api.ts';
import { reread } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Confirmation } from '../ui/confirmation.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { Checkbox, Field, Form, Input, Select } from '../ui/form.tsx';
import { plural } from '../ui/format.ts';
import { t } from '../ui/preferences.ts';
import { fieldProblem, Notice, Problem } from '../ui/problem.tsx';
import { SaveRow } from './section.tsx';

const types: Record<ProviderType, string> = {
  'openai-compatible': t('OpenAI-compatible', 'OpenAI 兼容'),
  openai: 'OpenAI Responses',
  anthropic: 'Anthropic',
  google: 'Google',
  azure: 'Azure OpenAI',
  bedrock: 'Amazon Bedrock',
  vertex: 'Google Vertex AI',
};

const failures: Record<string, string> = {
  account: t('The key does not work', '密钥不可用'),
  unreachable: t('The server cannot be reached', '无法连接服务器'),
  no_such_model: t('Nothing was found there', '地址或模型不存在'),
  rate_limit: t('The server is rate-limited', '服务器正在限流'),
  refused: t('The request was refused', '请求被拒绝'),
  bad_reply: t('The reply cannot be used', '回复无法使用'),
};

function Outcome({ test, model }: { test: ConnectionTest; model: string }) {
  if (test.problem) {
    return (
      <Notice tone="error" role="alert" title={failures[test.problem.kind] ?? t('The test failed', '测试失败')}>
        {test.problem.message}
      </Notice>
    );
  }
  const { length } = test.models;
  return (
    <Notice tone="good" icon={CircleCheck} role="status" title={t('Connected', '连接成功')}>
      {model
        ? t(
            `${model} answered. It called a tool and took its result.`,
            `${model} 已作出回复：调用了工具，并接收了结果。`,
          )
        : t(
            `It lists ${plural(length, 'model')}. Choose one and test again to have it call a tool.`,
            `共有 ${length} 个模型。选择一个后再次测试，可让它调用一次工具。`,
          )}
    </Notice>
  );
}

function keyHint(provider: Provider | undefined): string {
  if (provider?.credentials)
    return t(
      `The credentials in ${provider.credentials} are used. A key entered here is used instead.`,
      `正在使用 ${provider.credentials} 中的凭据。在此填写的密钥会优先使用。`,
    );
  if (provider?.key === 'variable')
    return t(
      `${provider.key_variable} is set. A key entered here is used instead.`,
      `已设置 ${provider.key_variable}。在此填写的密钥会优先使用。`,
    );
  return t(
    'It is kept in a file that only you can read, and is never shown again.',
    '密钥保存在只有你能读取的文件中，之后不会再显示。',
  );
}

/** A key works only at the site that made it. */
const mainland: Record<string, string> = {
  qwen: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
  kimi: 'https://api.moonshot.cn/v1',
  glm: 'https://open.bigmodel.cn/api/paas/v4',
};

function addressHint(provider: Provider | undefined): string | undefined {
  const address = provider?.built_in && mainland[provider.name];
  return address ? t(`In mainland China: ${address}`, `中国大陆：${address}`) : undefined;
}

/** Emptied, a setting is removed. */
const asChange = (text: string | undefined) => (text === undefined ? undefined : text.trim() || null);

interface Props {
  /** Absent for a new one. */
  provider?: Provider;
  defaultModel: string | null;
  onSaved?(name: string): void;
}

export function ProviderForm({ provider, defaultModel, onSaved }: Props) {
  const listId = useId();
  const ownDefault =
    provider && defaultModel?.startsWith(`${provider.name}/`) ? defaultModel.slice(provider.name.length + 1) : '';
  const [name, setName] = useState(provider?.name ?? '');
  const [typed, setTyped] = useState<{
    type?: ProviderType;
    base_url?: string;
    api_key?: string;
    api_key_env?: string;
    region?: string;
    project?: string;
    credentials_file?: string;
  }>({});
  const [model, setModel] = useState(ownDefault);
  const [isDefault, setDefault] = useState(!defaultModel || !!ownDefault);
  const [listed, setListed] = useState<string[]>([]);
  const connection: Connection = {
    type: typed.type,
    base_url: asChange(typed.base_url),
    api_key: typed.api_key?.trim() || undefined,
    api_key_env: asChange(typed.api_key_env),
    region: asChange(typed.region),
    project: asChange(typed.project),
    credentials_file: asChange(typed.credentials_file),
  };
  const type = typed.type ?? provider?.type ?? 'openai-compatible';
  const followsRegion = type === 'bedrock' || type === 'vertex';
  const isCloud = cloudTypes.some((cloud) => cloud === type);
  const newDefault =
    isDefault && model.trim() && `${name}/${model.trim()}` !== defaultModel ? `${name}/${model.trim()}` : undefined;

  const test = useMutation({
    mutationFn: (model: string) =>
      api.call('testProvider', { name, body: { ...connection, model: model || undefined } }),
    onMutate: () => save.reset(),
    onSuccess({ models }) {
      setListed(models);
      if (!model)
        setModel(models.find((id) => id === provider?.example_model) ?? (models.length === 1 ? (models[0] ?? '') : ''));
    },
  });
  const save = useMutation({
    async mutationFn() {
      await api.call('saveProvider', { name, body: connection });
      if (newDefault) await api.call('changeSettings', { body: { default_model: newDefault } });
      await Promise.all([reread('listProviders'), reread('status')]);
    },
    onSuccess() {
      setTyped({});
      onSaved?.(name);
    },
  });
  const removal = (
    <Confirmation
      title={t(`Remove ${name}?`, `移除 ${name}？`)}
      action={t('Remove', '移除')}
      run={() => api.call('removeProvider', { name })}
    >
      <p>
        {t(
          'Its settings, its prices and its saved key are deleted. Agents that use it cannot start until it is back.',
          '它的设置、价格和已保存的密钥都会被删除。使用它的智能体将无法启动。',
        )}
      </p>
    </Confirmation>
  );
  const error = save.error ?? test.error;
  const change = (changes: typeof typed) => {
    test.reset();
    setTyped({ ...typed, ...changes });
  };

  return (
    <Form onSubmit={save.mutate} busy={save.isPending}>
      {!provider?.built_in && (
        <div className="fields">
          <Field label={t('Name', '名称')} problem={fieldProblem(error, 'name')}>
            <Input
              code
              required
              readOnly={!!provider}
              placeholder="local"
              value={name}
              onChange={(text) => setName(text.trim())}
            />
          </Field>
          <Field label={t('API', '接口类型')}>
            <Select options={types} value={type} onChange={(type) => change({ type: type as ProviderType })} />
          </Field>
        </div>
      )}
      <div className="fields">
        {' '}
        <Field label={t('API key', 'API 密钥')} hint={keyHint(provider)} problem={fieldProblem(error, 'api_key')}>
          <Input
            code
            type="password"
            placeholder={
              provider?.key === 'saved'
                ? t('Saved. Enter another to replace it', '已保存，填写新密钥可替换')
                : provider?.key === 'missing'
                  ? ''
                  : t('Optional', '可选')
            }
            value={typed.api_key ?? ''}
            onChange={(api_key) => change({ api_key })}
          />
        </Field>
        <Field label={t('Or its variable', '或密钥所在的环境变量')} problem={fieldProblem(error, 'api_key_env')}>
          <Input
            code
            placeholder="MY_KEY"
            value={typed.api_key_env ?? provider?.key_variable ?? ''}
            onChange={(api_key_env) => change({ api_key_env })}
          />
        </Field>
      </div>
      {followsRegion && (
        <div className="fields">
          <Field label={t('Region', '区域')} problem={fieldProblem(error, 'region')}>
            <Input code value={typed.region ?? provider?.region ?? ''} onChange={(region) => change({ region })} />
          </Field>
          {type === 'vertex' && (
            <>
              <Field label={t('Project', '项目')} problem={fieldProblem(error, 'project')}>
                <Input
                  code
                  placeholder="my-project"
                  value={typed.project ?? provider?.project ?? ''}
                  onChange={(project) => change({ project })}
                />
              </Field>
              <Field label={t('Credentials file', '凭据文件')} problem={fieldProblem(error, 'credentials_file')}>
                <Input
                  code
                  placeholder="~/keys/vertex.json"
                  value={typed.credentials_file ?? provider?.credentials ?? ''}
                  onChange={(credentials_file) => change({ credentials_file })}
                />
              </Field>
            </>
          )}
        </div>
      )}
      <div className="fields">
        <Field label={t('Address', '地址')} hint={addressHint(provider)} problem={fieldProblem(error, 'base_url')}>
          <Input
            code
            placeholder={
              type === 'azure'
                ? 'https://my-resource.openai.azure.com'
                : followsRegion
                  ? t('That of the region', '随区域而定')
                  : 'http://127.0.0.1:8000/v1'
            }
            value={typed.base_url ?? (followsRegion && typed.region !== undefined ? '' : (provider?.base_url ?? ''))}
            onChange={(base_url) => change({ base_url })}
          />
        </Field>
        <Field label={type === 'azure' ? t('Deployment', '部署名称') : t('Model', '模型')}>
          <Input
            code
            list={listId}
            required={isDefault && !defaultModel}
            placeholder={
              isCloud ? (provider?.example_model ?? '') : t('Test the connection to list them', '测试连接以获取列表')
            }
            value={model}
            onChange={setModel}
          />
        </Field>
      </div>
      <datalist id={listId}>
        {listed.map((id) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      {!ownDefault && (
        <Checkbox checked={isDefault} onChange={setDefault}>
          {t('Make this the default model', '设为默认模型')}
        </Checkbox>
      )}
      {test.data && <Outcome test={test.data} model={test.variables} />}
      <Problem
        error={error}
        shownBeside={['name', 'api_key', 'api_key_env', 'base_url', 'region', 'project', 'credentials_file']}
      />
      <SaveRow isDirty={Object.keys(typed).length > 0 || !!newDefault} saving={save}>
        <Button busy={test.isPending} disabled={!name} onClick={() => test.mutate(model.trim())}>
          {t('Test connection', '测试连接')}
        </Button>
        {provider?.configured && (
          <Button tone="quiet" onClick={() => openDialog(removal)}>
            {t('Remove', '移除')}
          </Button>
        )}
      </SaveRow>
    </Form>
  );
}
