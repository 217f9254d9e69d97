// Kills the process just before it puts a file at the path that ends in KILL_AT.
const fs = require("node:fs");

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  if (to.endsWith(process.env.KILL_AT)) process.kill(process.pid, "SIGKILL");
  return renameSync(from, to);
};
