// The dashboard for a caller who is no person at a terminal: it must not be kept waiting, nor learn the secret.
import { spawn } from "node:child_process";
import { join } from "node:path";
import * as z from "zod/mini";
import { type Problem, problemOf, WorkflowError } from "../../core/errors.ts";
import { readJson } from "../../core/files/read.ts";
import { packageRoot } from "../../core/files/root.ts";
import { randomHex } from "../../core/files/secrets.ts";
import { writeFile } from "../../core/files/write.ts";
import { LOCAL } from "../../core/layout.ts";
import { openBrowser } from "./browser.ts";

const FILE = `${LOCAL}/view.json`;
const IDLE_MS = 30 * 60_000;
const LOOK_MS = 1000;

/** `id` tells this server from whatever gets its port after it. It grants nothing but another tab. */
const Running = z.object({
  url: z.string().check(z.regex(/^http:\/\/127\.0\.0\.1:\d+\/$/)),
  id: z.string().check(z.regex(/^\w+$/)),
});
type Running = z.infer<typeof Running>;

const running = (root: string) => readJson(root, FILE, Running);

/** Nothing unless that server answers. */
async function ask({ url, id }: Running, action: "ping" | "open" | "stop"): Promise<{ opened?: boolean } | undefined> {
  try {
    const request = { method: "POST", headers: { origin: url.slice(0, -1) }, signal: AbortSignal.timeout(5000) };
    const response = await fetch(`${url}api/${action}_${id}`, { ...request, redirect: "error" });
    return response.ok ? ((await response.json()) as { opened?: boolean }) : undefined;
  } catch {
    return undefined;
  }
}

/** Uses the checkout's server if it has one. */
export async function showInBackground(
  root: string,
  port: number,
  opens: boolean,
): Promise<{ url: string; opened: boolean }> {
  const known = running(root);
  const fits = known && (port === 0 || known.url.endsWith(`:${port}/`)) && (await ask(known, "ping"));
  const server = fits ? known : await launch(root, port);
  return { url: server.url, opened: opens && (await ask(server, "open"))?.opened === true };
}

export async function stopBackground(root: string): Promise<boolean> {
  const known = running(root);
  return known !== undefined && (await ask(known, "stop")) !== undefined;
}

function launch(root: string, port: number): Promise<Running> {
  // Node's own options could load a caller's code into the process that holds the secret.
  const env = { ...process.env, NODE_OPTIONS: undefined };
  const args = [join(packageRoot(), "bin/aidlc"), "view", "--port", String(port), "--serve"];
  const child = spawn(process.execPath, args, {
    cwd: root,
    env,
    detached: true,
    windowsHide: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  return new Promise((resolve, reject) => {
    child.once("error", reject).once("disconnect", () => reject(new Error("the dashboard did not start")));
    child.once("message", (message: Running | Problem) => {
      if ("url" in message) resolve(message);
      else reject(new WorkflowError(message));
      child.unref();
      if (child.connected) child.disconnect();
    });
  });
}

/** Serves until no page has asked for half an hour, the project is gone, or another server has taken its place. */
export async function serveInBackground(root: string, port: number): Promise<string> {
  const id = randomHex(16);
  try {
    const { serve } = await import("./server/server.ts");
    const { url, keys, lastRequestAt } = await serve(root, port, {
      [`ping_${id}`]: () => ({}),
      [`open_${id}`]: async () => ({ opened: await openBrowser(() => `${url}#key=${keys.issueTicket()}`, false) }),
      [`stop_${id}`]: () => void setTimeout(() => process.exit(), 50),
    });
    writeFile(root, FILE, JSON.stringify({ url, id }), 0o600);
    setInterval(() => {
      if (Date.now() - lastRequestAt() > IDLE_MS || running(root)?.id !== id) process.exit();
    }, LOOK_MS);
    process.send?.({ url, id });
    return url;
  } catch (error) {
    process.send?.(problemOf(error));
    throw error;
  }
}
