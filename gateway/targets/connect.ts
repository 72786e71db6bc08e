import type { Upstream } from '../../domain/upstream.ts';
import type { TargetClient } from './adapter.ts';
import { anthropicTarget } from './anthropic.ts';
import { applicationTarget } from './application.ts';
import { azureTarget, openAiTarget } from './openai.ts';
import { practiceTarget } from './practice.ts';
import { predictTarget } from './predict.ts';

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
