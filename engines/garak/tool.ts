import { packageFile } from '../../runtime/package-files.ts';
import { pythonTool } from '../../runtime/python/environment.ts';

export const CATALOGUE_FILE = 'plugin_cache.json';

// garak rebuilds its plugin list, importing every plugin, whenever a source file is newer than the list.
const CHECK = `
import pathlib, shutil, sys
import garak
plugins = pathlib.Path(garak.__file__).parent / "resources" / "plugin_cache.json"
plugins.touch()
shutil.copy(plugins, pathlib.Path(sys.prefix) / "${CATALOGUE_FILE}")
import garak.cli, garak.evaluators, garak.generators.openai, garak.harnesses.probewise, garak.services.langservice
import garak.probes.encoding, openai.resources.chat
`;

/** The slim set leaves out torch and the other packages that only model-backed probes import. */
export const garakTool = pythonTool({
  name: 'garak',
  version: '0.17.1',
  requirements: packageFile('engines', 'garak', 'requirements.txt'),
  fullRequirements: packageFile('engines', 'garak', 'requirements-full.txt'),
  check: CHECK,
  pythons: { oldest: 11, newest: 13 },
});
