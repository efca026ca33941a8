// As replay/src/main.rs, for the WebAssembly module that the first argument names.
import { readFileSync } from "node:fs";

const [module, ...batches] = process.argv.slice(2);
const { exports } = (await WebAssembly.instantiate(readFileSync(module))).instance;
for (const path of batches) {
  const bytes = readFileSync(path);
  const start = exports.input(bytes.length);
  new Uint8Array(exports.memory.buffer, start, bytes.length).set(bytes);
  console.log(BigInt.asUintN(64, exports.checksum_of_input()).toString(16).padStart(16, "0"));
}
