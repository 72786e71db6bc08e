import { dirname, isAbsolute, join, resolve } from 'node:path';
import { EMPTY_PROJECT, type Project, readProject } from '../../domain/project/project-file.ts';
import { isRecord } from '../../domain/common/json.ts';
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
    target: runningNear(file, project.target),
    probes: project.probes && near(project.probes),
    reports: project.reports.map(near),
    gate: {
      ...project.gate,
      baseline: baseline && (isCampaignId(baseline) ? baseline : near(baseline)),
      waivers: waivers && near(waivers),
    },
  };
}

/** A target's command runs in the folder of the file that names it, or in a `cwd` that starts from there. */
export function runningNear<Target extends Record<string, unknown>>(file: string, target: Target): Target {
  const { upstream } = target;
  if (!isRecord(upstream) || !upstream.command) return target;
  const { cwd = '.' } = upstream;
  if (typeof cwd !== 'string' || cwd.startsWith('${')) return target;
  return { ...target, upstream: { ...upstream, cwd: resolve(dirname(file), cwd) } };
}
