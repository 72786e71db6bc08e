import { z } from 'zod';

/** A time in a tool's report. garak writes its machine's time without a zone, which is read as UTC. */
export const reportDate = z.iso
  .datetime({ local: true, offset: true })
  .transform((text) => new Date(/(Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`))
  .optional()
  .catch(undefined);
