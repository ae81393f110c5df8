// Runs a wasm32 build of the loader's tests: `node run.mjs FILE.wasm`, as cargo's runner. The target has no
// way to print, so a test that fails shows as a trap, with its name in the stack.
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
Error.stackTraceLimit = 40;
process.exitCode = instance.exports.main(0, 0);
