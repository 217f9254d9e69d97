import { makeFolder, writeFile } from "../../core/files/write.ts";
import { codebaseDir, outputsOf } from "../../core/layout.ts";
import { describeWorkspace, detectWorkspace, type Workspace } from "../method/workspace.ts";
import type { IntentRecord } from "../records/record.ts";

/** Does the stages that need no model. `known` saves looking at the project twice. */
export async function performMechanical(record: IntentRecord, known?: Workspace): Promise<void> {
  const { root, ref } = record;
  const workspace = known ?? detectWorkspace(root);
  const stages = record.intent.plan.graph.stages.filter(({ mode }) => mode === "engine");
  for (const path of stages.flatMap((stage) => outputsOf(ref, stage)))
    writeFile(root, path, describeWorkspace(workspace));
  if (workspace.packages.size > 0) makeFolder(root, codebaseDir(ref.space));
  await record.commit({
    type: "Perform",
    facts: { packages: [...workspace.packages.keys()], provider: workspace.provider },
  });
}
