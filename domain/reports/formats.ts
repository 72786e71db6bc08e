import { renderCsv } from './csv.ts';
import { renderHtml } from './html/document.ts';
import { renderJson } from './json.ts';
import { renderJunit } from './junit.ts';
import { renderMarkdown } from './markdown.ts';
import type { Renderer } from './report.ts';
import { renderSarif } from './sarif.ts';

export const FORMATS = {
  json: { render: renderJson, extension: 'json', content_type: 'application/json' },
  html: { render: renderHtml, extension: 'html', content_type: 'text/html' },
  md: { render: renderMarkdown, extension: 'md', content_type: 'text/markdown' },
  csv: { render: renderCsv, extension: 'csv', content_type: 'text/csv' },
  sarif: { render: renderSarif, extension: 'sarif', content_type: 'application/sarif+json' },
  junit: { render: renderJunit, extension: 'xml', content_type: 'application/xml' },
} satisfies Record<string, { render: Renderer; extension: string; content_type: string }>;

export type ReportFormat = keyof typeof FORMATS;
export const REPORT_FORMATS = Object.keys(FORMATS) as ReportFormat[];
