// Reads recorded runs on stdin. Its last line has the ids of those that the built workflows cannot replay.
import { json } from 'node:stream/consumers';
import { Worker } from '@temporalio/worker';
import { packageFile } from '../../../runtime/package-files.ts';

const runs = (await json(process.stdin)) as { workflowId: string; history: unknown }[];
const workflowBundle = { codePath: packageFile('dist', 'workflow-bundle.js') };
const failed = [];
for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, runs)) {
  if (error) failed.push(workflowId);
}
console.log(JSON.stringify(failed));
