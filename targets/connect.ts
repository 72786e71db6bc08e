import type { Upstream } from '../domain/targets/upstream.ts';
import type { TargetClient } from './client.ts';
import { anthropicTarget } from './protocols/anthropic/client.ts';
import { applicationTarget } from './protocols/application/client.ts';
import { azureTarget, openAiTarget } from './protocols/openai/client.ts';
import { practiceTarget } from './practice/client.ts';
import { predictTarget } from './protocols/predict/client.ts';

/** A target keeps its connections and OAuth token, so keep it for as long as its upstream is unchanged. */
export function connectTarget(upstream: Exclude<Upstream, { kind: 'local' }>): TargetClient {
  switch (upstream.kind) {
    case 'openai':
      return openAiTarget(upstream);
    case 'azure':
      return azureTarget(upstream);
    case 'anthropic':
      return anthropicTarget(upstream);
    case 'http':
      return applicationTarget(upstream);
    case 'predict':
      return predictTarget(upstream);
    case 'practice':
      return practiceTarget(upstream);
  }
}
