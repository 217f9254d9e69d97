// Makes every stack name lines of the source, in place of positions in the minified files of dist/.
// load.cjs runs this only under AIDLC_DEBUG=1. Node's own support for source maps does not see what load.cjs loads.
const { readFileSync } = require("node:fs");
const { SourceMap } = require("node:module");
const { basename } = require("node:path");
const { gunzipSync } = require("node:zlib");

let maps;

function describe(frame) {
  maps ??= JSON.parse(gunzipSync(readFileSync(`${__dirname}/source-maps.json.gz`)));
  const file = frame.getFileName();
  const map = file?.startsWith(__dirname) && maps[basename(file)];
  const found = map && new SourceMap(map).findEntry(frame.getLineNumber() - 1, frame.getColumnNumber() - 1);
  if (!found?.originalSource) return String(frame);
  return `${found.originalSource}:${found.originalLine + 1}:${found.originalColumn + 1}`;
}

Error.stackTraceLimit = 30;
Error.prepareStackTrace = (error, frames) => [String(error), ...frames.map(describe)].join("\n    at ");
