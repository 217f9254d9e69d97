// Loaded into aidlc's processes with NODE_OPTIONS. It numbers the writes below one folder, and makes one of them fail.
// git-faults.cjs does the same for what git writes.
const fs = require("node:fs");
const { dirname, relative } = require("node:path");

const fault = JSON.parse(process.env.FAULT);
const { root, trace, kind, at = Number.POSITIVE_INFINITY, folder, inJob = false, clockBack } = fault;
const { appendFileSync, existsSync, writeFileSync } = fs;
const isJob = process.argv[2] === "run-job";

/** Of each call that can change the disk, the paths that it would change. */
const opened = new Map();
const first = (target) => [opened.get(target) ?? target];
const second = (_, target) => [target];
const ifPresent = (path) => (existsSync(path) ? [path] : []);
const CHANGES = {
  writeFileSync: first,
  appendFileSync: first,
  ftruncateSync: first,
  fsyncSync: first,
  utimesSync: first,
  chmodSync: first,
  copyFileSync: second,
  linkSync: second,
  symlinkSync: second,
  renameSync: (from, to) => [to, from],
  mkdirSync: (path) => (existsSync(path) ? [] : [path]),
  openSync: (path, flags) => (/[wa]/.test(flags) && !existsSync(path) ? [path] : []),
  rmSync: ifPresent,
  rmdirSync: ifPresent,
  unlinkSync: ifPresent,
};
const CARRIES_DATA = ["writeFileSync", "appendFileSync"];
const NEEDS_SPACE = [...CARRIES_DATA, "fsyncSync", "copyFileSync", "mkdirSync"];

const crash = () => process.kill(process.pid, "SIGKILL");
function fail(code, path) {
  throw Object.assign(new Error(`${code}: cannot write '${path}'`), { code, path });
}

const count = { writes: 0, depth: 0 };

function interrupt(call, paths, writePart) {
  const number = count.writes++;
  const names = paths.map((path) => relative(root, path));
  const write = { call, path: names[0], paths: names, inJob: isJob, number };
  const traits = { carriesData: CARRIES_DATA.includes(call), needsSpace: NEEDS_SPACE.includes(call) };
  if (trace) appendFileSync(trace, `${JSON.stringify({ ...write, ...traits })}\n`);
  if (kind === "read-only" && paths.some((path) => `${dirname(path)}/`.startsWith(`${folder}/`)))
    fail("EROFS", paths[0]);
  if (isJob !== inJob || number < at) return;
  // A job that dies is started again, and would otherwise die each time.
  if (isJob && kind !== "full") {
    if (existsSync(`${root}/.git/job-crashed`)) return;
    writeFileSync(`${root}/.git/job-crashed`, "");
  }
  if (kind === "empty") writePart(0);
  if (kind === "torn") writePart(0.6);
  if (["crash", "empty", "torn"].includes(kind)) crash();
  if (kind === "full" && traits.needsSpace) {
    if (traits.carriesData) writePart(number === at ? 0.6 : 0);
    fail("ENOSPC", paths[0]);
  }
}

for (const [call, changesOf] of Object.entries(CHANGES)) {
  const real = fs[call];
  fs[call] = (...args) => {
    // Node builds some of these calls from the others.
    if (count.depth > 0) return real(...args);
    return unseen(() => {
      const paths = changesOf(...args).filter((path) => String(path).startsWith(`${root}/`));
      const [target, data, options] = args;
      const writePart = (share) => {
        const bytes = Buffer.from(data);
        real(target, bytes.subarray(0, Math.floor(bytes.length * share)), options);
      };
      if (paths.length > 0) interrupt(call, paths, writePart);
      const result = real(...args);
      if (call === "openSync") opened.set(result, target);
      return result;
    });
  };
}

/** For what the preload itself writes. */
function unseen(action) {
  count.depth++;
  try {
    return action();
  } finally {
    count.depth--;
  }
}

if (!isJob && (trace || fault.git)) require("./git-faults.cjs").interceptGit(fault, { crash, unseen });

if (clockBack) {
  const now = Date.now;
  globalThis.Date = class extends Date {
    constructor(...given) {
      super(...(given.length > 0 ? given : [now() - clockBack]));
    }
    static now = () => now() - clockBack;
  };
}
