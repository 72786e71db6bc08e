import { dirname, isAbsolute, join } from 'node:path';
import { EMPTY_PROJECT, type Project, readProject } from '../../domain/project/project-file.ts';
import { isCampaignId } from '../gate/baseline.ts';
import { readUserText } from '../read-file.ts';

/** Reads the set-up file that `--config` names. Paths in it start from its folder. */
export function loadProject(file: string | undefined): Project {
  if (file === undefined) return EMPTY_PROJECT;
  const project = readUserText('set-up file', file, readProject);
  const near = (path: string) => (isAbsolute(path) ? path : join(dirname(file), path));
  const { baseline, waivers } = project.gate;
  return {
    ...project,
    probes: project.probes && near(project.probes),
    reports: project.reports.map(near),
    gate: {
      ...project.gate,
      baseline: baseline && (isCampaignId(baseline) ? baseline : near(baseline)),
      waivers: waivers && near(waivers),
    },
  };
}
