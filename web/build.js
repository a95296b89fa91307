// Bundles the page into the folder that the argument names, with a gzipped copy of each file.
import { build } from "esbuild";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";
import { gzipSync } from "node:zlib";

const outdir = argv[2];

await build({
  entryPoints: ["src/app.tsx", "src/colours.ts", "src/index.html", "src/icon.svg"],
  external: ["/colours.js"],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});
for (const name of ["app.js", "colours.js", "app.css", "index.html", "icon.svg"]) {
  const path = join(outdir, name);
  writeFileSync(`${path}.gz`, gzipSync(readFileSync(path), { level: 9 }));
}
const licences = ["preact", "@preact/signals", "marked", "marked-cjk-friendly", "highlight.js"].map(
  (name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`,
);
writeFileSync(join(outdir, "LICENSES.txt"), licences.join("\n\n"));
