import assert from "node:assert";
import { readFileSync } from "node:fs";
import test from "node:test";
import * as culori from "culori";

const palette = JSON.parse(readFileSync("src/color/palette.json", "utf8"));
const difference = culori.differenceCiede2000();
const visions = {
  "full colour vision": culori.rgb,
  deuteranopia: culori.filterDeficiencyDeuter(1),
  protanopia: culori.filterDeficiencyProt(1),
  tritanopia: culori.filterDeficiencyTrit(1),
};

for (const [name, simulate] of Object.entries(visions)) {
  test(`every two colours differ with ${name}`, () => {
    const seen = palette.map((color) => culori.clampRgb(simulate(culori.rgb(color))));
    for (const [i, color] of seen.entries()) {
      for (const [j, other] of seen.slice(0, i).entries()) {
        assert.ok(difference(color, other) > (i < 20 ? 9 : 7), `${palette[i]} looks like ${palette[j]}`);
      }
    }
  });
}
