import { Check, X } from 'lucide-react';
import { t } from './preferences.ts';

export function Mark({ passed }: { passed: boolean }) {
  const Icon = passed ? Check : X;
  return (
    <Icon
      className="toned"
      data-tone={passed ? 'good' : 'error'}
      role="img"
      aria-label={passed ? t('Passed', '通过') : t('Failed', '失败')}
    />
  );
}
