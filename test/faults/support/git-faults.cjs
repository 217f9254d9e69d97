// The part of the preload that finds the git commands that write, and makes one of them fail.
const childProcess = require("node:child_process");
const {
  appendFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} = require("node:fs");
const { dirname } = require("node:path");

/** git writes each of these as `<name>.lock`, and renames that as its last act. */
const LOCKABLE = /^\.git\/(?!logs|objects|.*\/logs\/).*(?:\bindex|\bORIG_HEAD|\brefs\/.+)$|\/tmp\/index-[^/]+$/;
/** A commit removes these only after it has moved the branch. */
const MERGE_STATE = /^\.git\/.*\bMERGE_\w+$/;

const verbOf = (args) => args.find((word, at) => !word.startsWith("-") && args[at - 1] !== "-c");

function stampsIn(root) {
  const stamps = new Map();
  for (const path of readdirSync(root, { recursive: true })) {
    const stats = lstatSync(`${root}/${path}`, { bigint: true, throwIfNoEntry: false });
    if (stats?.isFile()) stamps.set(path, `${stats.ino} ${stats.size} ${stats.mtimeNs}`);
  }
  return stamps;
}

function changesBy(root, action) {
  const before = stampsIn(root);
  const result = action();
  const after = stampsIn(root);
  const paths = new Set([...before.keys(), ...after.keys()]);
  return { result, changed: [...paths].filter((path) => before.get(path) !== after.get(path)) };
}

/** Leaves what git does when it is killed before its renames: the old files, and the new ones as their locks. */
function stopBeforeRenames(root, run) {
  const kept = [...stampsIn(root).keys()].filter((path) => LOCKABLE.test(path) || MERGE_STATE.test(path));
  const old = new Map(kept.map((path) => [path, readFileSync(`${root}/${path}`)]));
  for (const path of changesBy(root, run).changed.filter((each) => LOCKABLE.test(each))) {
    const file = `${root}/${path}`;
    if (existsSync(file)) renameSync(file, `${file}.lock`);
    else if (existsSync(dirname(file))) writeFileSync(`${file}.lock`, "");
  }
  for (const [path, bytes] of old) {
    const file = `${root}/${path}`;
    if (!existsSync(file) && existsSync(dirname(file))) writeFileSync(file, bytes);
  }
}

const NO_SPACE = { status: 128, stdout: "", stderr: "fatal: unable to write file: No space left on device\n" };

/** A command is named by its verb and its turn, such as `add 2`, so that commands that only read may come and go. */
exports.interceptGit = ({ root, trace, kind, git, writers }, { crash, unseen }) => {
  const { spawnSync } = childProcess;
  const turns = {};
  let isFull = false;

  function intercept(verb, run) {
    turns[verb] = (turns[verb] ?? 0) + 1;
    const name = `${verb} ${turns[verb]}`;
    if (trace) {
      const { result, changed } = changesBy(root, run);
      const locks = changed.some((path) => LOCKABLE.test(path));
      if (changed.length > 0) appendFileSync(trace, `${JSON.stringify({ git: name, verb, locks, changed })}\n`);
      return result;
    }
    isFull ||= kind === "git-full" && name === git;
    if (isFull) return writers.includes(verb) ? NO_SPACE : run();
    if (name !== git) return run();
    if (kind === "in-git") stopBeforeRenames(root, run);
    if (kind === "after-git") run();
    return crash();
  }

  childProcess.spawnSync = (program, args, options) => {
    const run = () => spawnSync(program, args, options);
    return program === "git" ? unseen(() => intercept(verbOf(args), run)) : run();
  };
};
