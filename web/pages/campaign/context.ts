import { useOutletContext } from 'react-router';
import { useGet } from '../../api/queries.ts';
import type { Campaign, Summary } from '../../../api/contract/index.ts';

export const useCampaign = () => useOutletContext<Campaign>();

/** A part of the open campaign, kept fresh while it runs. */
export function usePart<Reply>(name: string) {
  const { id, running } = useCampaign();
  return useGet<Reply>(`/redteam/campaigns/${id}/${name}`, { live: running });
}

export const useSummary = () => usePart<Summary>('summary');
