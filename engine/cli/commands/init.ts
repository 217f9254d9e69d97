import { usageError } from "../../../core/errors.ts";
import { loadConfig } from "../../../core/files/config.ts";
import { readBytes } from "../../../core/files/read.ts";
import { likelyRoot } from "../../../core/files/root.ts";
import { signingKey } from "../../../core/files/secrets.ts";
import { DEFAULT_SPACE, memoryDir } from "../../../core/layout.ts";
import { loadCatalogue } from "../../../knowledge/catalogue.ts";
import { lackingLayers } from "../../../memory/rules/layers.ts";
import { clearHookFailures } from "../../../memory/sessions/hook-failures.ts";
import type { Host } from "../../../protocols/hosts/host.ts";
import { DEFAULT_HOST, HOSTS } from "../../../protocols/hosts/index.ts";
import { importAdvice } from "../../import/advice.ts";
import { hostsInUse, hostsNamed, signOf } from "../../install/choose-hosts.ts";
import { hooksLeftOut } from "../../install/diagnose.ts";
import { coverWorkspace, isCovered, WORKSPACE_COVER } from "../../install/hide.ts";
import { carryOut, type Step, stepTo } from "../../install/plan.ts";
import { RECEIPTS } from "../../install/receipt.ts";
import { changesAnything, changesOf, linesOf } from "../../install/report.ts";
import { hostsIn, planForUser, planSetUp } from "../../install/set-up.ts";
import { KEEP_RECORDS, RECORDS_KEEPER } from "../../records/ignored.ts";
import { spaceToCreate } from "../../records/spaces.ts";
import { refuseUnseen } from "../../records/sparse.ts";
import { isPersonWatching, readAnswer } from "../../terminal/prompt.ts";
import type { Invocation, Report } from "../command.ts";

export async function init(invocation: Invocation): Promise<Report> {
  const { cwd, text, has } = invocation;
  if (has("user")) return initForUser(invocation);
  const root = likelyRoot(cwd);
  const space = spaceToCreate(root, text("space") ?? DEFAULT_SPACE);
  const [shared, personal] = [hostsIn(root, "project"), hostsIn(root, "local")];
  const installed = [...shared, ...personal];
  // An upgrade, or a fix that `doctor` printed, must not bring into git what was kept out of it.
  const isLocal = has("local") || (personal.length > 0 && shared.length === 0);
  const isOffered = !has("host") && installed.length === 0 && isPersonWatching() && !has("json");
  const byDefault = installed.length > 0 ? [] : [DEFAULT_HOST];
  const asked = isOffered ? await offerHosts(root) : has("host") ? hostsNamed(text("host") ?? "") : byDefault;

  const project = HOSTS.filter((host) => shared.includes(host) || (!isLocal && asked.includes(host)));
  const local = HOSTS.filter((host) => !project.includes(host) && [...personal, ...asked].includes(host));
  const layers = lackingLayers(root, space).flatMap((layer) => stepTo(root, layer.path, layer.text));
  const cover = isLocal ? coverWorkspace(root) : isCovered(root) ? stepTo(root, WORKSPACE_COVER, undefined) : [];
  const alsoHidden = isLocal && cover.length === 0 && !isCovered(root) ? layers.map(({ path }) => path) : [];
  const order = { root, force: has("force") };
  const steps = [
    ...cover,
    ...(isLocal || personal.length > 0 ? await planSetUp({ ...order, scope: "local", hosts: local, alsoHidden }) : []),
    ...(isLocal ? [] : await planSetUp({ ...order, scope: "project", hosts: project })),
    ...layers,
    ...(isLocal || readBytes(root, RECORDS_KEEPER) ? [] : stepTo(root, RECORDS_KEEPER, KEEP_RECORDS)),
  ];
  const created = steps.flatMap((step) => (step.root === root && step.change === "created" ? step.path : []));
  refuseUnseen(root, [RECEIPTS.project, ...created]);
  if (!has("dry-run")) {
    // First, since the local folder that this makes keeps an interrupted write's draft out of git's sight.
    signingKey(root);
    carryOut(steps);
    await prepareCheckout(root, space);
  }

  const hosts = [...project, ...local];
  const added = hosts.filter((host) => !installed.includes(host));
  const others = hostsInUse(root).filter((host) => !hosts.includes(host));
  const lacks = has("dry-run") ? [] : await hooksLeftOut(root, hosts, local);
  const advice = [
    ...[...importAdvice(root), ...lacks].map(({ message, fix }) => `${message} ${fix}`),
    ...(added.length > 0 ? firstSteps(added, space, isLocal, root === cwd ? "this folder" : root) : []),
    ...(others.length > 0 && added.length > 0 && !isOffered && !has("host")
      ? [`To set up ${titlesOf(others)} too: aidlc init --host ${others.map(({ name }) => name).join(",")}`]
      : []),
  ];
  return reportOf(
    invocation,
    root,
    steps,
    hosts,
    `for ${titlesOf(hosts)}${isLocal ? ", out of git's sight" : ""}`,
    advice,
  );
}

async function prepareCheckout(root: string, space: string): Promise<void> {
  // Read now, while no one waits, so that the first stage need not.
  await loadConfig(root)
    .then(({ knowledge }) => loadCatalogue(root, space, knowledge))
    .catch(() => undefined);
  clearHookFailures(root);
}

async function initForUser(invocation: Invocation): Promise<Report> {
  const { cwd, text, has } = invocation;
  if (has("local") || has("space")) {
    throw usageError(
      "--user sets up no project, so it takes neither --local nor --space.",
      "Run `aidlc init --user` alone.",
    );
  }
  const hosts = has("host") ? hostsNamed(text("host") ?? "") : [DEFAULT_HOST];
  const steps: Step[] = [];
  for (const host of hosts) {
    const planned = await planForUser(host, true, has("force"));
    if (!planned)
      throw usageError(
        `--user is not offered for ${host.title}.`,
        `Run \`aidlc init --host ${host.name}\` in each project.`,
      );
    steps.push(...planned);
  }
  if (!has("dry-run")) carryOut(steps);
  const advice = [
    `Restart ${titlesOf(hosts)}. The hooks act in every project in which \`aidlc init\` has run, from any of its folders.`,
  ];
  return reportOf(invocation, cwd, steps, hosts, "for all of your projects", changesAnything(steps) ? advice : []);
}

const titlesOf = (hosts: Host[]) =>
  new Intl.ListFormat("en-GB").format(hosts.map(({ title }) => title.replace(/^Any /, "any ")));

function firstSteps(hosts: Host[], space: string, isLocal: boolean, folder: string): string[] {
  const invocations = [...new Set(hosts.map(({ invocation }) => invocation))];
  const typedIn = (typed: string) =>
    invocations.length > 1 ? `   (${titlesOf(hosts.filter(({ invocation }) => invocation === typed))})` : "";
  return [
    `1. Write your rules in ${memoryDir(space)}/${isLocal ? "" : ", and commit the files above"}.`,
    `2. Start ${hosts.length > 1 ? "your agent" : titlesOf(hosts)} in ${folder} (restart it if it is running), and type:`,
    ...invocations.map((typed) => `   ${typed} fix the off-by-one in pagination${typedIn(typed)}`),
    ...hosts.flatMap(({ title, activation }) => (activation ? `${title} needs one step first: ${activation}` : [])),
  ];
}

function reportOf(
  { has }: Invocation,
  root: string,
  steps: Step[],
  hosts: Host[],
  where: string,
  advice: string[],
): Report {
  const files = changesOf(root, steps);
  const clashes = files.filter(({ change }) => change === "kept");
  const state = !changesAnything(steps) ? "is already" : has("dry-run") ? "would be" : "is";
  const notes = [
    ...(clashes.some(({ note }) => /edited|differs/.test(note ?? ""))
      ? ["Your edits stay. `aidlc init --force` would put this release's in their place."]
      : []),
    ...(has("dry-run") ? ["Nothing was written (--dry-run)."] : advice),
  ];
  return {
    json: { files, clashes, hosts: hosts.map(({ name }) => name), dry_run: has("dry-run") },
    text: [`aidlc ${state} set up ${where}.`, ...linesOf(files), ...(notes.length > 0 ? ["", ...notes] : [])].join(
      "\n",
    ),
  };
}

/** Offers the hosts that seem to be in use, unless that leaves nothing to choose. */
async function offerHosts(root: string): Promise<Host[]> {
  const found = hostsInUse(root);
  if (found.every((host) => host === DEFAULT_HOST)) return [DEFAULT_HOST];
  const width = Math.max(...HOSTS.map(({ name }) => name.length));
  const lines = HOSTS.map((host) => {
    const sign = signOf(root, host);
    return `  ${sign ? "✓" : " "} ${host.name.padEnd(width)}  ${host.title}${sign ? ` (${sign})` : ""}`;
  });
  process.stderr.write(`Which agents work in this project?\n${lines.join("\n")}\n`);
  const answer = await readAnswer("Press Enter for those marked, or type their names: ");
  if (answer === undefined) throw usageError("No host was chosen, and nothing was changed.", "Name them with --host.");
  return /^(?:y|yes)?$/i.test(answer.trim()) ? found : hostsNamed(answer);
}
