import { Bell } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import { useApi } from '../data/queries.ts';
import { t } from '../ui/preferences.ts';
import { review } from './approval-dialog.tsx';

/** For a task that needs a person and does not wait: it has left a message, or one of its sub-agents asks. */
export function RequestBadge({ id }: { id: string }) {
  const request = useApi('needsYou', {}, { isShared: true }).data?.approvals.find(({ task_id }) => task_id === id);
  if (!request) return null;
  const isMessage = request.kind === 'message';
  return (
    <button
      type="button"
      className="tag above"
      data-tone="info"
      onClick={() => (isMessage ? navigate('/needs-you') : review(request))}
    >
      <Bell aria-hidden />
      <span className="clip">
        {isMessage ? t('Has a message for you', '有消息给你') : t('Waits for your answer', '等待你的答复')}
      </span>
    </button>
  );
}
