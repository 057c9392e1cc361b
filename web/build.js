// Bundles src/ into the files that internal/report embeds. With --check it only compares them.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { build } from "esbuild";

const outdir = "../internal/report/assets";

/** The licences of all run-time packages. Some are inlined in regl-scatterplot, where esbuild cannot see them. */
function notices() {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  return Object.entries(packages)
    .filter(([folder, entry]) => folder && !entry.dev)
    .map(([folder, { version, license }]) => {
      const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
      const text = file ? readFileSync(join(folder, file), "utf8") : `Licence: ${license}`;
      return `${folder.split("node_modules/").at(-1)} ${version}\n\n${text.replaceAll("\r", "").trim()}\n`;
    })
    .join(`\n${"-".repeat(72)}\n\n`);
}

const { outputFiles } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "bundle" },
    { in: "src/style.css", out: "bundle" },
  ],
  outdir,
  bundle: true,
  minify: true,
  legalComments: "none",
  target: "es2022",
  write: false,
});

for (const { path, text } of [...outputFiles, { path: join(outdir, "licences.txt"), text: notices() }]) {
  if (!process.argv.includes("--check")) {
    mkdirSync(outdir, { recursive: true });
    writeFileSync(path, text);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    throw new Error(`${path} is stale: run "npm run build" in web/ and commit the result`);
  }
}
