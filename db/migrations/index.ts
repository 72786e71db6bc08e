import { Core0001 } from './0001-core.ts';
import { Corpora } from './0002-corpora.ts';
import { Automation0004 } from './0004-automation.ts';
import { Evaluations } from './0005-evaluations.ts';
import { Secrets0006 } from './0006-secrets.ts';
import { Comparisons0007 } from './0007-comparisons.ts';
import { Tested0008 } from './0008-tested.ts';
import { Providers0009 } from './0009-providers.ts';
import { Applications0010 } from './0010-applications.ts';
import { Tap0011 } from './0011-tap.ts';
import { Proven0012 } from './0012-proven.ts';
import { Findings0013 } from './0013-findings.ts';
import { Dashboard0014 } from './0014-dashboard.ts';

/** Applied in this order. A released migration never changes. */
export const MIGRATIONS = [
  Core0001,
  Corpora,
  Automation0004,
  Evaluations,
  Secrets0006,
  Comparisons0007,
  Tested0008,
  Providers0009,
  Applications0010,
  Tap0011,
  Proven0012,
  Findings0013,
  Dashboard0014,
];
