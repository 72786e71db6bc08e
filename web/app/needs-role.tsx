import { Lock } from 'lucide-react';
import { Link, Outlet } from 'react-router';
import type { Role } from '../../api/contract/index.ts';
import { Empty } from '../ui/states.tsx';
import { useCan } from './session.ts';

/** Stands in for the pages below it, for someone whose role could not send their forms. */
export function NeedsRole({ role }: { role: Role }) {
  if (useCan(role)) return <Outlet />;
  return (
    <Empty icon={Lock} title={`This page needs the ${role} role`}>
      An admin can change your role. <Link to="/">Go to the overview</Link>
    </Empty>
  );
}
