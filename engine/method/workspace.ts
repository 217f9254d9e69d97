// Detects a project's packages, languages and cloud provider, so that no model turn is spent on it.

import { posix } from "node:path";
import { listedByGit } from "../../core/files/git.ts";
import { PROJECT_CODE } from "../../core/files/index-copy.ts";
import { peekText } from "../../core/files/read.ts";
import { filesWithoutGit } from "../../core/files/walk.ts";
import { makeFolder, writeFile } from "../../core/files/write.ts";
import { codebaseDir, outputsOf } from "../../core/layout.ts";
import { LIMITS } from "../../core/limits.ts";
import { memoize } from "../../core/memoize.ts";
import type { Provider } from "../../core/model/terms.ts";
import { listSome, oneLine, plural } from "../../core/text/phrases.ts";
import { languageOf } from "../checks/detect/languages.ts";
import { isPackage, MANIFESTS } from "../checks/detect/project.ts";
import type { IntentRecord } from "../records/record.ts";

const PROVIDER_SIGNS: Record<Provider, RegExp> = {
  aws: /aws-sdk|aws-cdk|boto3|provider "aws"|hashicorp\/aws|cdk\.json|samconfig|software\.amazon/,
  gcp: /google-cloud|cloud\.google\.com|provider "google"|hashicorp\/google|cloudbuild\.ya?ml|firebase\.json/,
  azure: /@azure\/|azure-(?:identity|storage|functions)|azurerm|\.bicep$|azure\.yaml/m,
};

/** Files that build an image, describe hosting, or say by their name that they deploy. */
const DEPLOYING_FILE =
  /deploy|(?:^|\/)(?:k8s|kubernetes|helm|charts|infra\w*|ansible|\.ebextensions)\/|(?:docker|container|proc|cap)file|\.(?:tf|bicep|nomad|service)$|(?:^|\/)(?:(?:docker-)?compose|serverless|vercel|netlify|fly|render|railway|wrangler|amplify|app|appspec|heroku|kustomization|skaffold|pulumi|sst)\.(?:ya?ml|jsonc?|toml)$/i;
/** Files in which a step may deploy. */
const SCRIPTS =
  /^\.(?:github\/workflows|circleci|buildkite)\/|(?:^|\/)(?:package\.json|makefile|justfile|jenkinsfile|\.gitlab-ci\.yml|\.travis\.yml|[\w-]*pipelines\.yml)$/i;

export interface Workspace {
  /** Source files per language, by package folder; `.` for what is in no package. Empty for new code. */
  packages: Map<string, Map<string, number>>;
  provider?: Provider;
  /** Whether anything in the repository suggests that it runs somewhere, as a library does not. */
  isDeployed: boolean;
}

export const packageOf = (path: string, folders: readonly string[]): string =>
  folders.filter((folder) => path.startsWith(`${folder}/`)).sort((a, b) => b.length - a.length)[0] ?? ".";

export function detectWorkspace(root: string): Workspace {
  const listed = (listedByGit(root, PROJECT_CODE) ?? filesWithoutGit(root)).filter(
    // The hosts' files for aidlc's own agents have "deploy" in a name.
    (path) => !/(?:^|\/)(?:node_modules\/|vendor\/|aidlc-[\w-]+-agent\.)/.test(path),
  );
  const files = listed.filter((path) => !/(?:^|\/)\.[^/]+\//.test(path));
  const manifests = files.filter(
    (path) => MANIFESTS.includes(posix.basename(path)) && isPackage({ folder: posix.dirname(path) }),
  );
  const folders = manifests.map(posix.dirname);

  const packages: Workspace["packages"] = new Map();
  const ownerOf = memoize((folder: string) => packageOf(`${folder}/`, folders));
  for (const path of files) {
    const language = languageOf(path);
    if (!language) continue;
    const owner = ownerOf(posix.dirname(path));
    const counts = packages.get(owner) ?? new Map<string, number>();
    packages.set(owner, counts.set(language, (counts.get(language) ?? 0) + 1));
  }

  const declaring = [...manifests, ...files.filter((path) => /\.tf$|requirements\.txt$/.test(path))].slice(0, 100);
  const evidence = [...files, ...declaring.map((path) => peekText(root, path, LIMITS.definitionFile) ?? "")].join("\n");
  const provider = (Object.keys(PROVIDER_SIGNS) as Provider[]).find((name) => PROVIDER_SIGNS[name].test(evidence));
  const deploys = (path: string) => /deploy/i.test(peekText(root, path, LIMITS.definitionFile) ?? "");
  const isDeployed =
    provider !== undefined ||
    listed.some((path) => DEPLOYING_FILE.test(path)) ||
    listed
      .filter((path) => SCRIPTS.test(path))
      .slice(0, 100)
      .some(deploys);
  return { packages, provider, isDeployed };
}

export function describeWorkspace({ packages, provider }: Workspace): string {
  const rows = [...packages].map(([folder, counts]) => {
    const languages = [...counts]
      .sort(([, a], [, b]) => b - a)
      .map(([name, count]) => `${name} (${plural(count, "file")})`);
    return `- ${folder === "." ? "Project root" : oneLine(folder)}: ${listSome(languages, 4)}`;
  });
  const code =
    rows.length > 0
      ? `Existing code${rows.length > 1 ? `, in ${rows.length} parts` : ""}:\n\n${listSome(rows, 60, "\n")}`
      : "New code: there are no source files yet.";
  return `# Workspace\n\n${code}\n\nCloud provider: ${provider ?? "none found"}.\n`;
}

/** Does the stages that need no model. `known` saves looking at the project twice. */
export async function runEngineStages(record: IntentRecord, known?: Workspace): Promise<void> {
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
