import { useMutation } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { CallInput } from '../../src/contract/client.ts';
import type { Language } from '../../src/contract/language.ts';
import { type NoticeKind, type Notifications, noticeKinds } from '../../src/contract/notices.ts';
import { api } from '../data/api.ts';
import { reread, useApi } from '../data/queries.ts';
import { canNotify, noticeNames, wantsNotifications } from '../needs-you/browser-notifications.ts';
import { Button } from '../ui/button.tsx';
import { Checkbox, Field, Form, Input, Select, TextArea } from '../ui/form.tsx';
import { prefer, t } from '../ui/preferences.ts';
import { fieldProblem, Notice, Problem } from '../ui/problem.tsx';
import { Pending } from '../ui/states.tsx';
import { SaveRow, Section } from './section.tsx';

const REFRESH_MS = 3000;

function Kinds({ value, onChange }: { value: NoticeKind[]; onChange(kinds: NoticeKind[]): void }) {
  return (
    <fieldset className="tool-picker" aria-label={t('When', '通知时机')}>
      {noticeKinds.map((kind) => (
        <Checkbox
          key={kind}
          checked={value.includes(kind)}
          onChange={(isOn) => onChange(noticeKinds.filter((each) => (each === kind ? isOn : value.includes(each))))}
        >
          {noticeNames[kind]}
        </Checkbox>
      ))}
    </fieldset>
  );
}

function InThisBrowser() {
  const [[isOn, isDenied], setState] = useState([
    wantsNotifications(),
    canNotify && Notification.permission === 'denied',
  ]);
  async function turn(wanted: boolean) {
    const isGranted = wanted && (await Notification.requestPermission()) === 'granted';
    prefer('notifications', isGranted ? 'on' : '');
    setState([isGranted, wanted && !isGranted]);
  }
  return (
    <Section title={t('This browser', '当前浏览器')}>
      {canNotify ? (
        <Checkbox checked={isOn} onChange={turn}>
          {t('Notify me while this tab is open and I am elsewhere', '此标签页开着而我不在时通知我')}
        </Checkbox>
      ) : (
        <p className="muted">
          {t(
            'The browser allows notifications only on this machine or over HTTPS.',
            '浏览器只允许本机页面或 HTTPS 页面发送通知。',
          )}
        </p>
      )}
      {isDenied && (
        <Notice tone="warning">
          {t(
            'The browser blocks them for this site. Allow them in its site settings.',
            '浏览器已禁止此站点发送通知，请在站点设置中允许。',
          )}
        </Notice>
      )}
    </Section>
  );
}

function useChange(onSaved: () => void) {
  return useMutation({
    mutationFn: (body: CallInput<'changeNotifications'>['body']) =>
      api.call('changeNotifications', { body }).then(() => reread('getNotifications')),
    onSuccess: onSaved,
  });
}

const newSecret = () => `whsec_${btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(24))))}`;
const secretHint = (isSaved: boolean) =>
  isSaved ? t('Saved. Type another to replace it.', '已保存，输入新值可替换。') : '';

function WebhookForm({ state }: { state: Notifications['webhook'] }) {
  const [edits, setEdits] = useState<{ url?: string; secret?: string; events?: NoticeKind[] }>({});
  const [offered] = useState(newSecret);
  const { url = state.url, secret = state.has_secret ? '' : offered, events = state.events } = edits;
  const saving = useChange(() => setEdits({}));
  const trial = useMutation({ mutationFn: () => api.call('testWebhook', {}) });
  const problem = trial.data ? trial.data.problem : state.problem;
  return (
    <Section
      title="Webhook"
      about={t(
        'A signed POST, which is tried again for six hours if it is not taken.',
        '带签名的 POST 请求；未被接收时会持续重试六小时。',
      )}
    >
      <Form
        onSubmit={() => saving.mutate({ webhook: { url, events, secret: secret || undefined } })}
        busy={saving.isPending}
      >
        <div className="fields">
          <Field label={t('Address', '地址')} problem={fieldProblem(saving.error, 'webhook.url')}>
            <Input code required placeholder="https://" value={url} onChange={(url) => setEdits({ ...edits, url })} />
          </Field>
          <Field
            label={t('Secret', '签名密钥')}
            hint={!state.has_secret && t('Copy it now. It is not shown again.', '请现在复制，保存后不再显示。')}
          >
            <Input
              code
              placeholder={secretHint(state.has_secret)}
              value={secret}
              onChange={(secret) => setEdits({ ...edits, secret })}
            />
          </Field>
        </div>
        <Kinds value={events} onChange={(events) => setEdits({ ...edits, events })} />
        <Problem error={saving.error ?? trial.error} shownBeside={['webhook.url']} />
        {problem ? (
          <Notice tone="error">{problem}</Notice>
        ) : (
          trial.data && (
            <Notice tone="good" role="status" icon={CircleCheck}>
              {t('It was taken.', '对方已接收。')}
            </Notice>
          )
        )}
        <SaveRow isDirty={Object.keys(edits).length > 0} saving={saving}>
          {state.is_on && (
            <Button busy={trial.isPending} onClick={() => trial.mutate()}>
              {t('Send a test', '发送测试')}
            </Button>
          )}
          {state.is_on && (
            <Button tone="quiet" onClick={() => saving.mutate({ webhook: null })}>
              {t('Turn off', '关闭')}
            </Button>
          )}
        </SaveRow>
      </Form>
    </Section>
  );
}

function TelegramForm({ state }: { state: Notifications['telegram'] }) {
  const [edits, setEdits] = useState<{ token?: string; senders?: string; events?: NoticeKind[] }>({});
  const { token = '', senders = state.allowed_senders.join('\n'), events = state.events } = edits;
  const saving = useChange(() => setEdits({}));
  const save = (...more: string[]) =>
    saving.mutate({
      telegram: {
        token: token || undefined,
        events,
        allowed_senders: [...senders.split(/[\s,，]+/).filter(Boolean), ...more],
      },
    });
  return (
    <Section
      title="Telegram"
      about={t(
        'Talk to your agents, and answer their approvals. Make a bot with @BotFather, and save its token.',
        '与智能体对话并处理审批。请通过 @BotFather 创建机器人并保存其令牌。',
      )}
    >
      <Form onSubmit={() => save()} busy={saving.isPending}>
        <div className="fields">
          <Field label={t('Bot token', '机器人令牌')} problem={fieldProblem(saving.error, 'telegram.token')}>
            <Input
              code
              type="password"
              required={!state.has_secret}
              placeholder={secretHint(state.has_secret)}
              value={token}
              onChange={(token) => setEdits({ ...edits, token })}
            />
          </Field>
          <Field
            label={t('Allowed senders', '允许的发送者')}
            hint={t(
              'Write to the bot, and you appear below. They can run commands through your agents.',
              '给机器人发条消息，你就会出现在下方。这些人可以通过智能体运行命令。',
            )}
            problem={fieldProblem(saving.error, 'telegram.allowed_senders')}
          >
            <TextArea code rows={1} value={senders} onChange={(senders) => setEdits({ ...edits, senders })} />
          </Field>
        </div>
        <Kinds value={events} onChange={(events) => setEdits({ ...edits, events })} />
        <Problem error={saving.error} shownBeside={['telegram.token', 'telegram.allowed_senders']} />
        {state.problem ? (
          <Notice tone="error">{state.problem}</Notice>
        ) : (
          state.bot && (
            <Notice tone="good" icon={CircleCheck}>
              {t(`Connected as @${state.bot}.`, `已连接：@${state.bot}`)}
            </Notice>
          )
        )}
        {state.strangers.map(({ id, name }) => (
          <Notice key={id} tone="info" actions={<Button onClick={() => save(id)}>{t('Allow', '允许')}</Button>}>
            {t(`${name} (${id}) wrote, and was not heard.`, `${name}（${id}）发来消息，已被忽略。`)}
          </Notice>
        ))}
        <SaveRow isDirty={Object.keys(edits).length > 0} saving={saving}>
          {state.is_on && (
            <Button tone="quiet" onClick={() => saving.mutate({ telegram: null })}>
              {t('Turn off', '关闭')}
            </Button>
          )}
        </SaveRow>
      </Form>
    </Section>
  );
}

function LanguageOfNotices({ value }: { value: Language }) {
  const saving = useChange(() => {});
  return (
    <Section title={t('Language', '语言')}>
      <Field label={t('Of Telegram and webhook notices', 'Telegram 和 Webhook 通知的语言')}>
        <Select
          options={{ en: 'English', 'zh-CN': '简体中文' }}
          value={value}
          onChange={(language) => saving.mutate({ language })}
        />
      </Field>
      <Problem error={saving.error} />
    </Section>
  );
}

export function NotificationSettings() {
  const state = useApi('getNotifications', {});
  // A stranger's message and a failed delivery leave no event.
  useEffect(() => {
    const timer = setInterval(() => reread('getNotifications'), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  if (!state.data) return <Pending of={state} />;
  return (
    <>
      <InThisBrowser />
      <LanguageOfNotices value={state.data.language} />
      <TelegramForm state={state.data.telegram} />
      <WebhookForm state={state.data.webhook} />
    </>
  );
}
