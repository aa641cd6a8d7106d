import { Fold } from './fold.tsx';
import { Output } from './markdown.tsx';
import { t } from './preferences.ts';

/** What failed comes first, since the rest may be a hundred passing lines. */
export function FailureOutput({ excerpt, output }: { excerpt: string | undefined; output: string }) {
  if (!excerpt || excerpt.trim() === output.trim()) return <Output fromEnd text={output} />;
  return (
    <>
      <Output text={excerpt} />
      <Fold summary={t('The whole output', '完整输出')}>
        <Output fromEnd text={output} />
      </Fold>
    </>
  );
}
