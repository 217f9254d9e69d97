// Notes that the agent used a tool while a gate was open. If it did not, any change since is the person's own edit.
import { readJson } from "../../core/files/read.ts";
import { writeIfChanged } from "../../core/files/write.ts";
import { type IntentRef, LOCAL } from "../../core/layout.ts";
import { Activity } from "../records/validators.ts";

const fileOf = ({ space, id }: IntentRef) => `${LOCAL}/gates/${space}/${id}.json`;

export function noteActivity(root: string, ref: IntentRef, activity: Activity): void {
  writeIfChanged(root, fileOf(ref), JSON.stringify(activity));
}

export function activityAt(root: string, ref: IntentRef, gate: string): Activity | undefined {
  const activity = readJson(root, fileOf(ref), Activity);
  return activity?.gate === gate ? activity : undefined;
}
