// Vitest's global setup for the runners' tests: fetches the pinned runners and linters when they are absent.
import { fileURLToPath } from "node:url";
import { installLockedPackages } from "../../../scripts/locked-packages.mjs";

export default function installTools() {
  installLockedPackages(fileURLToPath(new URL("..", import.meta.url)));
}
