// Runs the files of dist/, where the bundler puts this one too. Compiling them is most of what a call costs, so V8's
// bytecode is kept in dist/.cache/. It is kept nowhere else: whoever can write there could change the code anyway.
const fs = require("node:fs");
const { Script } = require("node:vm");

const fingerprint = (numbers) => numbers.reduce((sum, each) => (Math.imul(sum, 31) + each) >>> 0, 0);

// V8 turns down bytecode that was made under other flags, and a host and a terminal may well differ in them.
const flags = [...process.execArgv, ...(process.env.NODE_OPTIONS ?? "").split(" ")].filter(
  (word) => word.startsWith("--") && word !== "--require",
);
const variant = fingerprint([...flags.join("")].map((letter) => letter.charCodeAt(0)));
const CACHE = `${__dirname}/.cache/${process.version}-${process.platform}-${process.arch}-${variant}`;
const usesCache = !process.env.NODE_DISABLE_COMPILE_CACHE;

const OPENING = Buffer.from("(function(exports,require,module,__filename,__dirname){");
const CLOSING = Buffer.from("\n})");

const loaded = new Map();
let isCacheIncomplete = false;

function load(name) {
  const known = loaded.get(name);
  if (known) return known.exports;

  const filename = `${__dirname}/${name}`;
  const source = fs.readFileSync(filename);
  const cachedData = usesCache ? bytecodeOf(name, source) : undefined;
  // The source becomes a string only once. Further copies of a large file would cost a hook a garbage collection.
  const wrapped = Buffer.concat([OPENING, source, CLOSING]).toString();
  const script = new Script(wrapped, { filename, cachedData });
  const kept = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  isCacheIncomplete ||= kept === 0;

  const module = { exports: {} };
  script.runInThisContext().call(module.exports, module.exports, requireInDist, module, filename, __dirname);
  loaded.set(name, { exports: module.exports, source, script, kept });
  return module.exports;
}

const LAZY = "lazy:";

/** For an id with the prefix `lazy:`, it gives an object that loads the module when one of its names is first read. */
function requireInDist(id) {
  if (!id.startsWith(LAZY)) return id.startsWith("./") ? load(id.slice(2)) : require(id);
  const target = id.slice(LAZY.length);
  if (target === "node:fs") return fs;
  return loaded.get(target.slice(2))?.exports ?? { __proto__: UNLOADED, [ID]: target };
}

const ID = Symbol("id");
const UNLOADED = new Proxy(
  {},
  { get: (_, name, standIn) => Object.setPrototypeOf(standIn, requireInDist(standIn[ID]))[name] },
);

/** An entry ends with the source that it was made from, since V8 itself compares only the length. */
function bytecodeOf(name, source) {
  try {
    const entry = fs.readFileSync(`${CACHE}/${name}.bin`);
    const end = entry.length - source.length;
    return end > 0 && source.equals(entry.subarray(end)) ? entry.subarray(0, end) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * V8 compiles a function when it is first called, so bytecode is saved as the process ends. A call that loaded a new
 * set of files has probably run new functions in them, so the entries that grew are saved again. An empty `.route` file
 * records each set that has been seen.
 */
function saveBytecode() {
  if (!usesCache) return;
  const route = fingerprint([...loaded.values()].map(({ source }) => source.length));
  const mark = `${CACHE}/${route}.route`;
  if (!isCacheIncomplete && fs.existsSync(mark)) return;
  try {
    fs.mkdirSync(CACHE, { recursive: true });
    fs.accessSync(CACHE, fs.constants.W_OK);
    for (const [name, { source, script, kept }] of loaded) {
      const bytecode = script.createCachedData();
      if (bytecode.length > kept) store(name, Buffer.concat([bytecode, source]));
    }
    fs.writeFileSync(mark, "");
  } catch {
    // A read-only install, or a full disk: the next call compiles again.
  }
}

/** Hooks run side by side, so an entry appears whole or not at all. */
function store(name, entry) {
  // Containers that share an install may share process ids too.
  const draft = `${CACHE}/${Math.random()}.tmp`;
  try {
    fs.writeFileSync(draft, entry);
    fs.renameSync(draft, `${CACHE}/${name}.bin`);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

if (process.env.AIDLC_DEBUG === "1") require("./source-stacks.cjs");
process.on("exit", saveBytecode);
// Nothing is left to do by then, and this spares Node taking its heap apart.
process.once("beforeExit", () => process.exit());
exports.load = load;
