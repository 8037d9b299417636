// The logger of one marked file, which Regraft appends to that file with the settings filled in. Both declarations are
// hoisted, so a mark can call it from the first line on. It uses only what every module system and transpiler has.
//
// Jest lets the factory of a mock use an outer name only if that starts like the counters of its coverage do.

/** @type {boolean[] | undefined} */
var __covRegraftSeen;

/** @param {number} mark */
// eslint-disable-next-line no-unused-vars
function __covRegraft(mark) {
  var seen = __covRegraftSeen || (__covRegraftSeen = []);
  if (seen[mark]) return;
  seen[mark] = true;
  var LOG = "";
  try {
    /** @type {any} */
    var world = globalThis;
    var node = world.process;
    var fs = node.getBuiltinModule ? node.getBuiltinModule("fs") : node.mainModule.require("fs");
    var test = "";
    // Runners load a module anew for each test file, so the first hit of each file is logged.
    if (world.__vitest_worker__) test = world.__vitest_worker__.filepath;
    else if (world.expect && world.expect.getState) test = world.expect.getState().testPath;
    else test = node.env.REGRAFT_TEST;
    // Written at once, since a worker may be killed.
    var descriptor = fs.openSync(LOG, "a");
    fs.writeSync(descriptor, mark + "\t" + (test || "") + "\n");
    fs.closeSync(descriptor);
    // eslint-disable-next-line no-unused-vars
  } catch (absent) {
    // In a browser there is nowhere to log.
  }
}
