// A specification of 5,000 requirements. Given a folder of clones, also how their real changes and documents fare.
import { existsSync, rmSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { formatBytes } from "../../core/limits.ts";
import { filler } from "../support/filler.ts";
import { Session } from "../support/session.ts";
import { coupon, requirement, section, specFile } from "../support/specs.ts";
import { commandCall, measure, time, timeRow } from "./measure.ts";
import { atMost } from "./rows.ts";
import { savePoint, scratchProject } from "./scratch.ts";
import { importRows, replayRows } from "./specs-replay.ts";

const [CAPABILITIES, EACH] = [250, 20];

export default async function* specs(args: string[]) {
  const clones = args.filter((arg) => existsSync(arg));
  if (clones.length > 0) {
    yield* replayRows(clones);
    yield* importRows(clones);
    return;
  }
  const project = scratchProject(largeSpecification());
  // A file's size and time stand for its content only once it is two seconds old.
  await pause(2100);
  const session = Session.started(project);
  const request = "a coupon should take more off the total";
  const indexing = commandCall(session, ["knowledge", "search", "coupon"], /Coupon discount/);
  const cold = () => {
    rmSync(project.path("aidlc/.local/cache/specs"), { recursive: true, force: true });
    return indexing;
  };
  yield timeRow("First index, once in each clone", time(cold, 1));
  const rewind = savePoint(project, () => ["aidlc/spaces", "aidlc/.local/sessions"]);
  const start = commandCall(session, ["next", request, "--scope", "quick"], /load-steering/);
  yield measure("Starting an intent", start, rewind, 5);

  const stage = session.begin("quick", request);
  const entry = () => commandCall(session, ["continue", session.call("next").continue_token], /Coupon discount/);
  // A stage that does not begin its intent is searched for in the step that first sends its rules.
  const searching = () => {
    project.remove("aidlc/.local/cache/spec-offers");
    return commandCall(session, ["next"], /load-steering/);
  };
  yield atMost("Requirements in run-stage", Buffer.byteLength(JSON.stringify(stage.requirements)), 1024, formatBytes);
  yield timeRow("next", time(commandCall(session, ["next"], /load-steering/)), 3);
  yield timeRow("next, with the search for a later stage", time(searching), 3);
  yield timeRow("continue", time(entry), 3);
  yield timeRow("status", time(commandCall(session, ["status"], /quick/)), 3);
  yield timeRow("spec list", time(commandCall(session, ["spec", "list"], /5000 requirements/)), 5);
  yield timeRow("spec list --json", time(commandCall(session, ["spec", "list", "--json"], /Coupon discount/)), 5);
  yield timeRow("knowledge search", time(indexing), 6);
  session.finish(stage, section("MODIFIED", "area-0", coupon(20)));
  yield timeRow("next at a gate with a delta", time(commandCall(session, ["next"], /Modified/)));
}

function largeSpecification() {
  const texts = Object.values<string>(filler("x", CAPABILITIES, 400 * EACH));
  return Object.fromEntries(
    texts.map((text, area) => {
      const words = text.match(/[a-z]+/g);
      const phrase = (count) => words.splice(0, count).join(" ");
      const requirements = Array.from({ length: EACH }, (_, n) =>
        area + n === 0
          ? coupon(10)
          : requirement(`${phrase(3)} ${n}`, `The system SHALL ${phrase(14)}.`, {
              [`A ${phrase(2)}`]: phrase(8),
              [`B ${phrase(2)}`]: phrase(8),
            }),
      );
      return [`openspec/specs/area-${area}/spec.md`, specFile(`area-${area}`, ...requirements)];
    }),
  );
}
