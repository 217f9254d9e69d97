import { addToTally, readTally } from "../../core/files/tally.ts";
import { LOCAL } from "../../core/layout.ts";
import { Activity } from "../validators.ts";

const FILE = `${LOCAL}/decisions.jsonl`;

export const noteActivity = (root: string, activities: readonly Activity[]): void => addToTally(root, FILE, activities);

export const readActivity = (root: string): Activity[] => readTally(root, FILE, Activity);
