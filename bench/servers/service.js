// Slow in the way that its argument names, beside a listening socket and a timer.
const crypto = require("crypto");
const http = require("http");
const [mode, port, upstream] = process.argv.slice(2);
const live = new Array(1e6);

const steps = {
  rest: () => setTimeout(steps.rest, 100),
  cpu() {
    crypto.pbkdf2Sync("secret", "salt", 20000, 32, "sha256");
    setImmediate(steps.cpu);
  },
  gc() {
    for (let i = 0; i < live.length; i++) live[i] = { index: i, parts: [i] };
    setImmediate(steps.gc);
  },
  fetch: () => http.get(`http://127.0.0.1:${upstream}/`, (r) => r.resume().on("end", steps.fetch)),
};

http.createServer().listen(port, "127.0.0.1", () => {
  console.log("ready");
  steps[mode]();
});
