import type { z } from 'zod';
import type { ModelFacts } from '../results/misalignment.ts';
import type { RiskScoring } from '../results/risk.ts';
import type { ModelType } from './attacks.ts';
import type { complianceSchema } from './config.ts';
import type { ModelIdentity } from './models.ts';

/** One model's campaign in an evaluation. */
export interface Run extends ModelIdentity, ModelFacts {
  model_type: ModelType;
  campaign_id: string;
  attacks: string[];
}

/** What an evaluation keeps: its campaigns, and how to read them. It holds no key, prompt or result. */
export interface EvaluationPlan {
  model_type: ModelType | 'both';
  benchmark: boolean;
  group_id: string | null;
  runs: Run[];
  own_categories: string[];
  risk_scoring: RiskScoring;
  compliance: z.output<typeof complianceSchema>;
  warnings: string[];
}

export interface Evaluation extends EvaluationPlan {
  id: string;
  name: string;
  created_by: string;
  created_at: Date;
}
