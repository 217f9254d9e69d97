// Handing a link to the person's browser.
import { spawn } from "node:child_process";
import { userInfo } from "node:os";

type Env = NodeJS.ProcessEnv;

/** What an opener needs in order to find the desktop. None of it names a program. */
const DESKTOP =
  /^(?:DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|XDG_RUNTIME_DIR|XDG_CURRENT_DESKTOP|LANG)$/;
const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/snap/bin";

/**
 * A person's own settings choose their browser. An agent could set them to a program that reads the link back, so for
 * anyone else it is the system's opener, by its full path, with none of the caller's settings.
 */
export function openerFor(platform: string, env: Env, isPerson: boolean): { command: string[]; env: Env } | undefined {
  if (isPerson && env.BROWSER) return { command: [env.BROWSER], env };
  if (platform === "win32")
    return { command: ["C:\\Windows\\System32\\rundll32.exe", "url.dll,FileProtocolHandler"], env };
  if (platform === "darwin" ? env.SSH_CONNECTION : !env.DISPLAY && !env.WAYLAND_DISPLAY) return undefined;
  const program = platform === "darwin" ? "open" : "xdg-open";
  if (isPerson) return { command: [program], env };
  const desktop = Object.fromEntries(Object.entries(env).filter(([name]) => DESKTOP.test(name)));
  return { command: [`/usr/bin/${program}`], env: { ...desktop, PATH: SYSTEM_PATH, HOME: userInfo().homedir } };
}

/** Says whether there was a browser to start. `link` is made only then. */
export function openBrowser(link: () => string, isPerson: boolean): Promise<boolean> {
  const opener = openerFor(process.platform, process.env, isPerson);
  const [program, ...args] = opener?.command ?? [];
  if (!program) return Promise.resolve(false);
  const child = spawn(program, [...args, link()], { env: opener?.env, stdio: "ignore", detached: true });
  child.unref();
  return new Promise((resolve) => child.once("spawn", () => resolve(true)).once("error", () => resolve(false)));
}
