// Some teams change a record's status by moving it into a folder, and leave its text as it was.
import { foldName } from "../../core/text/phrases.ts";
import { leadsToRecords } from "./folders.ts";
import { isInForce, type Status } from "./standing.ts";

const FOLDERS: Partial<Record<Status, string>> = {
  deprecated: "deprecated obsolete obsoleted outdated retired archive archived archives old 廃止",
  superseded: "superseded superceded replaced",
  rejected: "rejected declined withdrawn abandoned 却下",
  proposed: "proposed proposals draft drafts 下書き",
};

/** The status of a record, given the one that its text states. Only the folders within that of the records count. */
export function asFiled(path: string, stated: Status): Status {
  const folders = path.split("/").slice(0, -1);
  const home = folders.findLastIndex(leadsToRecords);
  const names = folders.slice(home < 0 ? -1 : home + 1).map((name) => foldName(name).replace(/^[\d._ -]+/, ""));
  const filed = (Object.keys(FOLDERS) as Status[]).find((status) =>
    names.some((name) => FOLDERS[status]?.split(" ").includes(name)),
  );
  if (!filed || !isInForce(stated)) return stated;
  // A proposal is often accepted where it lies.
  return filed === "proposed" && stated !== "unstated" ? stated : filed;
}
