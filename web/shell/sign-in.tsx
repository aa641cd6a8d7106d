import { useState } from 'react';
import type { MusterError } from '../../src/contract/errors.ts';
import { signIn } from '../data/api.ts';
import { Button } from '../ui/button.tsx';
import { Field, Form, Input } from '../ui/form.tsx';
import logo from '../ui/logo.svg';
import { t } from '../ui/preferences.ts';
import { Problem } from '../ui/problem.tsx';

export function SignIn({ refusal }: { refusal: MusterError | undefined }) {
  const [pasted, setPasted] = useState('');
  const isWrong = refusal?.code === 'unauthorized';
  return (
    <main className="lone">
      <Form className="stack sign-in" onSubmit={() => signIn(pasted)}>
        <img src={logo} width={36} height={36} alt="" />
        <h1>{t('Sign in to Muster', '登录 Muster')}</h1>
        <p className="muted">
          {t(
            'Open the link that “muster serve” printed, or paste it here. “muster status” prints it again.',
            '请打开“muster serve”输出的链接，或粘贴到这里。运行“muster status”可再次显示该链接。',
          )}
        </p>
        <Problem error={!isWrong && refusal} />
        <Field
          label={t('Link or token', '链接或令牌')}
          problem={
            isWrong
              ? t('This server does not know the token that the browser has.', '服务器不认识浏览器保存的令牌。')
              : undefined
          }
        >
          <Input code required type="password" value={pasted} onChange={setPasted} />
        </Field>
        <Button tone="primary" type="submit">
          {t('Sign in', '登录')}
        </Button>
      </Form>
    </main>
  );
}
