export type Status =
  "accepted" | "amended" | "unstated" | "proposed" | "rejected" | "superseded" | "deprecated" | "unknown";

/** A record in force is live unless another supersedes it. */
export const isInForce = (status: Status): boolean =>
  status === "accepted" || status === "amended" || status === "unstated";
