// Gives a temporary project the real runners and linters.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { CLEAN_ENV, type Project } from "../../support/project.ts";

const PACKAGES = fileURLToPath(new URL("../node_modules", import.meta.url));

/** For the `env` of a command. pytest, ruff, Go and cargo are found on the PATH of the tests. */
export const TOOLS_ENV = {
  PATH: `${join(PACKAGES, ".bin")}:${CLEAN_ENV.PATH}`,
  HOME: homedir(),
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => /^(?:RUSTUP|CARGO)_HOME$/.test(name))),
  GOCACHE: join(tmpdir(), "aidlc-test-go-cache"),
  GOTOOLCHAIN: "local",
  CGO_ENABLED: "0",
  TURBO_TELEMETRY_DISABLED: "1",
  TURBO_NO_UPDATE_NOTIFIER: "1",
  npm_config_update_notifier: "false",
};

/** Links each package by itself, so that the caches which tools keep in node_modules stay in the project. */
export function withPackages<Kind extends Project>(project: Kind): Kind {
  mkdirSync(project.path("node_modules"), { recursive: true });
  for (const name of readdirSync(PACKAGES).filter((each) => each === ".bin" || !each.startsWith("."))) {
    symlinkSync(join(PACKAGES, name), project.path(`node_modules/${name}`));
  }
  return project;
}

/** For `describe.skipIf`. Where CI has installed a program, its tests must run. */
export function lacks(program: "pytest" | "ruff" | "go" | "cargo"): boolean {
  if (process.env.AIDLC_REQUIRE_RUNNERS && program !== "cargo") return false;
  return spawnSync(program, [program === "go" ? "version" : "--version"], { env: TOOLS_ENV }).status !== 0;
}
