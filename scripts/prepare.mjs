// Makes a fresh clone runnable: installs what the lock file names, then builds dist/.
import { cpSync, existsSync, lstatSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { installLockedPackages } from "./locked-packages.mjs";

const root = realpathSync(fileURLToPath(new URL("..", import.meta.url)));
const NATIVE_LIBRARIES = "node_modules/@ast-grep";

/**
 * To prepare a git dependency, npm runs `npm install` in a temporary clone. Under `--global` that inner run links the
 * clone into the place where the outer run is about to unpack; the clone is then deleted, and npm reports success for
 * a dangling link. So the folder that the outer run expects is put back.
 */
function unlinkTemporaryClone({ _PACOTE_NO_PREPARE_, npm_config_global_prefix, npm_package_name }) {
  // npm sets this only while it prepares a git dependency, so the link of a deliberate `npm link` stays.
  if (!_PACOTE_NO_PREPARE_ || !npm_config_global_prefix || !npm_package_name) return;
  const packages = process.platform === "win32" ? "node_modules" : "lib/node_modules";
  const installed = join(npm_config_global_prefix, packages, npm_package_name);
  const isLink = lstatSync(installed, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || !existsSync(installed) || realpathSync(installed) !== root) return;
  unlinkSync(installed);
  // The link also took the place of the dependencies that the outer run had unpacked there.
  cpSync(join(root, NATIVE_LIBRARIES), join(installed, NATIVE_LIBRARIES), { recursive: true });
}

installLockedPackages(root);
// Imported late, because it needs the esbuild that may just have been installed.
await import("./bundle.mjs");
unlinkTemporaryClone(process.env);
