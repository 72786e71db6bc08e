import { z } from 'zod';
import { label } from '../../../domain/common/fields.ts';
import { importReport, MAX_IMPORT_BYTES } from '../../../services/imports/import.ts';
import { route } from '../../route.ts';
import { streamUpload } from '../../upload.ts';

export const importRoutes = [
  route.post('/api/scanners/import', {
    summary: 'Turn a garak report or a promptfoo result file into a campaign without tickets. The body is the file',
    role: 'reviewer',
    audit: 'campaign.import',
    slow: true,
    query: z.strictObject({
      file_name: label(255).default('upload').describe('Errors and the campaign’s notes name it.'),
      name: label().optional().describe("The campaign's name. By default, the file's."),
      target_model: label(200).optional().describe('Replaces the model that the file names.'),
    }),
    status: 201,
    handle({ services, principal, query, request, note, commit }) {
      const { file_name: file, name = file.slice(0, 160).toWellFormed(), target_model } = query;
      note({ file, name });
      const bytes = streamUpload(request, file, MAX_IMPORT_BYTES);
      return importReport(services, { file, name, target_model, created_by: principal.name, bytes }, commit);
    },
  }),
];
