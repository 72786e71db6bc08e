import {
  CalendarClock,
  Crosshair,
  FileText,
  GitCompareArrows,
  Inbox,
  LayoutDashboard,
  LogOut,
  Monitor,
  Moon,
  Radar,
  ScrollText,
  Settings,
  ShieldAlert,
  Sun,
  Ticket,
} from 'lucide-react';
import { useState } from 'react';
import { Link, NavLink, Outlet, ScrollRestoration } from 'react-router';
import { useCampaignEvents } from '../api/events.ts';
import { useActivity } from '../api/queries.ts';
import type { Principal } from '../../api/contract/index.ts';
import { count } from '../text/format.ts';
import { ActionButton } from '../ui/actions.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { signOut, useSession } from './session.ts';
import { SignIn } from './sign-in.tsx';
import { applyTheme, storedTheme, type Theme } from './theme.ts';

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

export function Shell() {
  return (
    <Loaded query={useSession({ watch: true })}>
      {({ user }) => (user ? <Frame key={user.id} user={user} /> : <SignIn />)}
    </Loaded>
  );
}

function Frame({ user }: { user: Principal }) {
  const connected = useCampaignEvents();
  return (
    <div className="shell">
      <a className="skip button" href="#main">
        Skip to the content
      </a>
      <aside className="sidebar">
        <Link to="/" className="brand">
          <img src="/logo.svg" alt="" /> Probeyard
        </Link>
        <Navigation />
        <ThemeSwitch />
        <div className="account">
          <div className="grow">
            <div className="clip">{user.name}</div>
            <small>Role: {user.role}</small>
          </div>
          <ActionButton className="icon" title="Sign out" act={signOut}>
            <LogOut />
          </ActionButton>
        </div>
      </aside>
      <main id="main" tabIndex={-1}>
        {!connected && (
          <div className="floating">
            <Notice tone="warn">Reconnecting to the server. The page will catch up by itself.</Notice>
          </div>
        )}
        <Outlet />
      </main>
      <ScrollRestoration />
    </div>
  );
}

function Navigation() {
  const activity = useActivity().data;
  const links = [
    ['/', 'Overview', LayoutDashboard],
    ['/findings', 'Findings', ShieldAlert],
    ['/targets', 'Targets', Crosshair],
    ['/probes', 'Probes', FileText],
    ['/campaigns', 'Campaigns', Radar, activity?.running_campaigns],
    ['/review', 'Review', Inbox, activity?.pending_tickets],
    ['/tickets', 'Tickets', Ticket],
    ['/compare', 'Compare', GitCompareArrows],
    ['/schedules', 'Schedules', CalendarClock],
    ['/audit', 'Audit', ScrollText],
    ['/settings', 'Settings', Settings],
  ] as const;
  return (
    <nav aria-label="Main">
      {links.map(([to, label, Icon, waiting]) => (
        <NavLink key={to} to={to}>
          <Icon /> {label} {waiting ? <span className="counter">{count(waiting)}</span> : null}
        </NavLink>
      ))}
    </nav>
  );
}

function ThemeSwitch() {
  const [current, setCurrent] = useState(storedTheme);
  function choose(theme: Theme) {
    applyTheme(theme);
    setCurrent(theme);
  }
  return (
    <div className="segments" role="group" aria-label="Theme">
      {Object.entries(THEME_ICONS).map(([theme, Icon]) => (
        <button
          key={theme}
          title={`Use the ${theme} theme`}
          aria-pressed={theme === current}
          onClick={() => choose(theme as Theme)}
        >
          <Icon />
        </button>
      ))}
    </div>
  );
}
