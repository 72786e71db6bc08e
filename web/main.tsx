import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter } from 'react-router';
import { RouterProvider } from 'react-router/dom';
import { queryClient } from './api/queries.ts';
import { ROUTES } from './app/routes.tsx';
import { followSignInLink } from './app/session.ts';
import { applyTheme, storedTheme } from './app/theme.ts';
import { keepFocus } from './ui/focus.ts';
import './styles/index.css';

applyTheme(storedTheme());
keepFocus();
await followSignInLink();

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <RouterProvider router={createBrowserRouter(ROUTES)} />
  </QueryClientProvider>,
);
