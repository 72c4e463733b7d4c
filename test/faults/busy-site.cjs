// A site that keeps writing, for the web server's user to run with the root as its argument. It prints each line that it has synced
// outside its cache, and ends with its input.
const fs = require("node:fs");
const { join } = require("node:path");

const root = process.argv.at(-1);
const current = join(root, "current");
let haveBeenLive = [];
let count = 0;

process.umask(0o002);

/** A write may fail, as when its release has gone. One into a file that is deleted already counts as failed. */
function append(path) {
  const line = `written by the site ${++count}.`;
  attempt(() => {
    const file = fs.openSync(path, "a");
    try {
      fs.writeSync(file, `${line}\n`);
      fs.fsyncSync(file);
      if (fs.fstatSync(file).nlink > 0) console.log(line);
    } finally {
      fs.closeSync(file);
    }
  });
}

function attempt(work) {
  try {
    work();
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
  }
}

/** 50 directories a second come and go. */
function churnCache(tick) {
  attempt(() => fs.mkdirSync(join(current, `cache/${tick}`)));
  attempt(() => fs.writeFileSync(join(current, `cache/${tick}/page`), "cached"));
  attempt(() => fs.rmSync(join(current, `cache/${tick - 5}`), { recursive: true }));
}

/** A worker stays in the oldest release, which is the next to be retired, for as long as its directory lasts. */
function moveWorker() {
  attempt(() => {
    const live = fs.realpathSync(current);
    if (!haveBeenLive.includes(live)) haveBeenLive.push(live);
  });
  haveBeenLive = haveBeenLive.filter((release) => fs.existsSync(release));
  if (!fs.existsSync("db") && haveBeenLive[0]) attempt(() => process.chdir(join(haveBeenLive[0], "var")));
}

let tick = 0;
setInterval(() => {
  churnCache(++tick);
  moveWorker();
  if (fs.existsSync("db")) append("db");
  if (tick % 10 > 0 || haveBeenLive.length === 0) return;
  append(join(current, `uploads/${tick}`));
  append(join(haveBeenLive[(tick / 10) % haveBeenLive.length], `var/stray-${tick}`));
}, 20);

process.stdin.resume().on("end", () => process.exit());
