import { type CampaignSecrets, listCampaignSecrets } from '../../domain/targets/campaign-secrets.ts';
import type { Target } from '../../domain/targets/target.ts';
import type { Keyring } from '../core/keyring.ts';

/** The `sealed` column of a campaign against this target. */
export function sealCampaignSecrets(keys: Keyring, target: Target | null): string | null {
  const secrets = target && listCampaignSecrets(target);
  return secrets && keys.seal(secrets);
}

/** Version 0.1.0 sealed a plain list of canaries, which a migration has no key to rewrite. */
export function openCampaignSecrets(keys: Keyring, sealed: string | null | undefined): CampaignSecrets {
  const stored = sealed ? keys.open<CampaignSecrets | string[]>(sealed) : [];
  return Array.isArray(stored) ? { canaries: stored, private_texts: [] } : stored;
}
