import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, CircleCheck, Info, type LucideIcon, SearchX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { isRefusal } from '../api/queries.ts';

/** Draws a reply once there is one. While the server is away, the last reply stays. */
export function Loaded<Reply>({
  query,
  children,
}: {
  query: UseQueryResult<Reply>;
  children: (reply: Reply) => ReactNode;
}) {
  const { data, error } = query;
  if (data !== undefined && !isRefusal(error)) return children(data);
  if (!error) return <Loading />;
  return (
    <div role="alert">
      <Empty icon={CircleAlert} title={error.message}>
        {!isRefusal(error) && <button onClick={() => void query.refetch()}>Try again</button>}
      </Empty>
    </div>
  );
}

export const Loading = () => <div className="loading" role="status" aria-label="Loading" />;

export function Empty({
  icon: Icon = SearchX,
  title,
  children,
}: {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

const NOTICE_ICONS = { bad: CircleAlert, warn: TriangleAlert, good: CircleCheck, info: Info };

export function Notice({
  tone,
  action,
  children,
}: {
  tone: keyof typeof NOTICE_ICONS;
  action?: ReactNode;
  children: ReactNode;
}) {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}
