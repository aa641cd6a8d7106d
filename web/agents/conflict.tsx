import { Button } from '../ui/button.tsx';
import { t } from '../ui/preferences.ts';
import { Notice } from '../ui/problem.tsx';

export interface Difference {
  label: string;
  theirs: string;
  /** Absent for what only they changed, which saving leaves as it is. */
  mine?: string;
}

/** Two versions side by side. The person picks one, and nothing is merged. */
export function Conflict({
  differences,
  onKeepTheirs,
  onKeepMine,
}: {
  differences: Difference[];
  onKeepTheirs(): void;
  onKeepMine(): void;
}) {
  const empty = <i className="muted">{t('empty', '空')}</i>;
  const actions = (
    <>
      <Button onClick={onKeepTheirs}>{t('Discard my changes', '放弃我的修改')}</Button>
      <Button onClick={onKeepMine}>{t('Save my changes anyway', '仍然保存我的修改')}</Button>
    </>
  );
  return (
    <section className="conflict stack tight" aria-label={t('Conflict', '冲突')}>
      <Notice
        tone="warning"
        role="alert"
        title={t('This was edited elsewhere, so nothing was saved', '内容已在别处被修改，因此没有保存')}
        actions={actions}
      />
      <table>
        <thead>
          <tr>
            <th scope="col">{t('On the server', '服务器上的版本')}</th>
            <th scope="col">{t('Yours', '你的版本')}</th>
          </tr>
        </thead>
        <tbody>
          {differences.map(({ label, theirs, mine }) => (
            <tr key={label}>
              <td>
                <p className="hint">{label}</p>
                {theirs || empty}
              </td>
              <td>
                <p className="hint">{label}</p>
                {mine === undefined ? (
                  <i className="muted">
                    {t('Not changed by you. It stays as on the server.', '你未修改，将保持服务器上的值。')}
                  </i>
                ) : (
                  mine || empty
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
