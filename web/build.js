// Bundles the page into the folder that the argument names, with a gzipped copy of each file.
import { build } from "esbuild";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";
import { gzipSync } from "node:zlib";

const outdir = argv[2];

await build({
  entryPoints: ["src/app.tsx", "src/index.html", "src/icon.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});
for (const name of ["app.js", "app.css", "index.html", "icon.svg"]) {
  const path = join(outdir, name);
  writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
}
const licences = ["preact", "@preact/signals", "marked"].map(
  (name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`,
);
writeFileSync(join(outdir, "LICENSES.txt"), licences.join("\n\n"));
