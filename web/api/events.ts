import { useEffect, useState } from 'react';
import { refresh } from './queries.ts';

const RECONNECT_MS = 2000;
const GATHER_MS = 200;

/**
 * Refreshes the screen whenever a campaign changes status or verdicts, and returns whether the stream is up. Every connection
 * starts with a refresh, so nothing that happened during a gap is missed. A hidden tab lets go of its stream,
 * because browsers allow only six connections to one server.
 */
export function useCampaignEvents(): boolean {
  const [connected, setConnected] = useState(true);

  useEffect(() => {
    let source: EventSource | undefined;
    let reconnecting: number | undefined;
    let gathering: number | undefined;

    function changed() {
      gathering ??= window.setTimeout(() => {
        gathering = undefined;
        void refresh();
      }, GATHER_MS);
    }

    function disconnect() {
      source?.close();
      clearTimeout(reconnecting);
    }

    function connect() {
      disconnect();
      if (document.hidden) return;
      source = new EventSource('/api/events/campaigns?results=false');
      source.addEventListener('status', changed);
      source.addEventListener('verdicts', changed);
      source.onopen = () => {
        setConnected(true);
        changed();
      };
      // The browser would give up for good after an error status, such as a proxy's 502 during a restart.
      source.onerror = () => {
        disconnect();
        setConnected(false);
        reconnecting = window.setTimeout(connect, RECONNECT_MS);
      };
    }

    connect();
    document.addEventListener('visibilitychange', connect);
    return () => {
      document.removeEventListener('visibilitychange', connect);
      disconnect();
    };
  }, []);

  return connected;
}
