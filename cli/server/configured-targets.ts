import { z } from 'zod';
import { lock } from '../../db/core/database.ts';
import { newId } from '../../db/core/ids.ts';
import type { Store } from '../../db/core/store.ts';
import { changeTarget, insertTarget, listVisibleTargets } from '../../db/targets.ts';
import { parse } from '../../domain/common/errors.ts';
import { withVariables } from '../../domain/project/project-file.ts';
import { readYamlText } from '../../domain/project/yaml-file.ts';
import type { TargetInput } from '../../domain/targets/target.ts';
import { targetInputSchema } from '../../targets/upstream.ts';
import { readUserText } from '../read-file.ts';
import { runningNear } from '../scan/project.ts';

/** Adds each target of the operator's file, or brings the one with its name into line with the file. */
export async function saveConfiguredTargets(store: Store, file: string): Promise<void> {
  const targets = readUserText('PROBEYARD_TARGETS_FILE', file, (text) => {
    const listed = withVariables(readYamlText(text), process.env, 'targets');
    return parse(z.array(targetInputSchema).superRefine(checkTapKeys), listed, 'targets').map((target) =>
      runningNear(file, target),
    );
  });
  await store.db.transaction(async () => {
    await lock(store.db, 'configured targets');
    for (const input of targets) {
      const [known] = (await listVisibleTargets(store, { name: input.name, limit: 1 })).items;
      if (known) await changeTarget(store, known.id, { input });
      else await insertTarget(store, input, { id: newId('agt'), key_hash: null, internal: false });
    }
  });
}

/** A key that was generated here could be shown to nobody, and the tap knows a target by its key alone. */
function checkTapKeys(targets: TargetInput[], context: z.RefinementCtx): void {
  for (const [at, { tap }] of targets.entries()) {
    const refuse = (message: string) => context.addIssue({ code: 'custom', path: [at, 'tap', 'key'], message });
    if (tap && !tap.key)
      refuse("is needed in this file, where a generated one could not be shown. Give one, such as '${TAP_KEY}'");
    else if (tap && targets.slice(0, at).some((earlier) => earlier.tap?.key === tap.key))
      refuse('is the key of an earlier target too');
  }
}
