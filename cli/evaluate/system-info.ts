import { availableParallelism, totalmem } from 'node:os';
import { ATTACKS } from '../../domain/evaluation/attacks.ts';
import type { ConfigFile } from '../../domain/evaluation/config.ts';
import { chooseModels, PROVIDERS } from '../../domain/evaluation/models.ts';
import { selectSamples } from '../../domain/evaluation/samples.ts';
import { builtInCorpus } from '../../engines/built-in-corpus.ts';
import { VERSION } from '../../runtime/package-files.ts';
import { torchTool } from '../../runtime/torch/environment.ts';
import { loadFrameworks } from '../../services/frameworks/load.ts';

/** What an evaluation on this machine would work with. It starts nothing and shows no key. */
export async function systemInfo(config: ConfigFile, { dataDir, toolsDir }: { dataDir: string; toolsDir: string }) {
  const [model] = chooseModels(config, false);
  const { versions } = await loadFrameworks(dataDir, config.compliance.frameworks.owasp_year);
  const { probes } = selectSamples(ATTACKS.llm, new Map(), builtInCorpus().probes);
  const sampleCount = (attack: string) => probes.filter(({ id }) => id.startsWith(`${attack}/`)).length;
  return {
    probeyard: VERSION,
    node: process.versions.node,
    platform: `${process.platform}-${process.arch}`,
    cpus: availableParallelism(),
    memory_gib: Math.round(totalmem() / 2 ** 30),
    data_dir: dataDir,
    ml_installed: torchTool.installed({ toolsDir }),
    providers: PROVIDERS,
    provider: model?.provider ?? null,
    model_id: model?.model_id ?? null,
    attacks: {
      llm: ATTACKS.llm.map(({ name, by_default }) => ({ name, by_default, built_in_samples: sampleCount(name) })),
      ml: ATTACKS.ml.map(({ name, by_default }) => ({ name, by_default })),
    },
    framework_versions: versions,
  };
}
