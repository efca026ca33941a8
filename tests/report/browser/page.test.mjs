// Uses the pages of `gas report` as a reader would. `.ci/report` runs this.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { close, folder, gas, open, write } from "./browser.mjs";

after(close);

const AMBUSH = "tests/report/ambush.gas";

/** A test of one page, which must also raise no error and load nothing. */
function pageTest(name, scenario, options, check) {
  test(name, async () => {
    const { page, troubles } = await open(typeof scenario === "function" ? scenario() : scenario, options);
    await check(page);
    assert.deepEqual(troubles, []);
    await page.close();
  });
}

const row = (page, name, side = "server") => page.locator(`.band[data-name="${name}"] .row.${side}`);
const valueOf = (page, name, side) => row(page, name, side).locator(".value").innerText();
const textOf = (page, selector) => page.locator(selector).innerText();
const selectLine = (page, text) => page.locator("#lines").getByText(text, { exact: true }).click();
/** A shape's place on the page, without its stroke. */
const extent = (shape) =>
  shape.evaluate((node) => {
    const { left, right, top, bottom, width, height } = node.getBoundingClientRect();
    return { left, right, top, bottom, width, height };
  });

pageTest("base and current values are drawn, and read at the selected step", AMBUSH, {}, async (page) => {
  await selectLine(page, "wait 0.7");
  assert.equal(await valueOf(page, "Speed", "client"), "750\nbase 500");
  const [base, current] = await Promise.all(
    ["base", "current"].map((it) => extent(row(page, "Speed").locator(`path.${it}`))),
  );
  assert.ok(base.height === 0 && current.height > 20 && current.bottom === base.bottom);
  await page.keyboard.press("End");
  assert.deepEqual([await valueOf(page, "Speed"), await valueOf(page, "Mana")], ["500", "75"]);
});

pageTest("effects are bars with their stacks, as long as they lasted", AMBUSH, {}, async (page) => {
  await page.getByLabel("Time to scale").check();
  const captions = await row(page, "Poison").locator("text").allTextContents();
  assert.deepEqual(captions.slice(0, 3), ["Poison ×2", "Poison ×3", "Poison ×2"]);
  const [haste, blink] = await Promise.all(["Haste", "Blink"].map((name) => extent(row(page, name).locator("rect"))));
  assert.equal(haste.left, blink.left);
  assert.ok(Math.abs(haste.width / blink.width - 0.6 / 0.45) < 0.05);
  await selectLine(page, "apply Poison to mage");
  assert.equal(await valueOf(page, "Poison"), "×3");
});

pageTest("a client is beside the server, and a rejection is marked", AMBUSH, {}, async (page) => {
  assert.match(await textOf(page, "#what"), /request 2 rejected as requirements/);
  assert.equal(await page.locator("rect.accepted").count(), 1);
  assert.match(
    (await row(page, "requests", "client").locator("text").allTextContents()).join(),
    /rejected.*requirements/,
  );
  const [bar, mark] = await Promise.all(["rect.rejected", "#marks .rejection"].map((it) => extent(page.locator(it))));
  assert.ok(Math.abs(bar.right - mark.left) <= 2);
  await selectLine(page, "on ana: activate mage Blink as second");
  assert.deepEqual([await valueOf(page, "Mana"), await valueOf(page, "Mana", "client")], ["75", "50"]);
});

pageTest(
  "the address, the keys and a click each select a step and show its trace",
  AMBUSH,
  { hash: "#step=2" },
  async (page) => {
    assert.equal(await textOf(page, "#trace"), "mage Blink granted");
    await page.keyboard.press("ArrowLeft");
    assert.match(await textOf(page, "#trace"), /^mage spawned/);
    await page.getByLabel("Next step").click();
    assert.equal(await textOf(page, "#lines [aria-current] .number"), "31");
    const haste = await extent(row(page, "Haste").locator("rect"));
    await page.mouse.click(haste.left + 1, haste.top + 5);
    assert.match(await textOf(page, "#what"), /^the server runs request 1 of ana/);
    assert.match(await textOf(page, "#trace"), /\n +mage.Mana post_change 100 -> 75\n/);
    assert.equal((await extent(page.locator("#cursor"))).left, haste.left);
  },
);

pageTest("dragging zooms, and rows can be filtered", AMBUSH, {}, async (page) => {
  const blink = () => extent(row(page, "Blink").locator("rect"));
  const whole = await blink();
  await page.mouse.move(whole.left - 5, whole.top);
  await page.mouse.down();
  await page.mouse.move(whole.right + 5, whole.top);
  await page.mouse.up();
  assert.ok((await blink()).width > 4 * whole.width);
  await page.getByRole("button", { name: "Fit" }).click();
  assert.deepEqual(await blink(), whole);
  await page.getByLabel("Filter rows by name").fill("silen");
  assert.deepEqual(await page.locator(".band").evaluateAll((all) => all.map((it) => it.dataset.name)), [
    "Silence",
    "Silenced",
  ]);
});

function finding() {
  const out = join(folder, "findings");
  gas(1, "check", "tests/cases/findings/overheal.toml", "--cases", "50", "--out", out);
  return join(
    out,
    readdirSync(out).find((name) => name.endsWith(".gas")),
  );
}

pageTest("a finding of gas check opens at the step that raised it", finding, { status: 1 }, async (page) => {
  assert.equal(await textOf(page, "#verdict"), "failed");
  assert.match(await textOf(page, "#trace"), /^hidden-overflow \(Health\)/);
  assert.match(await valueOf(page, "Health"), /^100\nbase 1\d\d/);
  await page.locator("#problems .fails button").click();
  assert.match(await textOf(page, "#lines .fails[aria-current]"), /expect no hidden-overflow/);
});

const MARKUP = '</script><!--<b id=made>&amp;${1}{data}"';

function markup() {
  const [key, name] = [JSON.stringify(MARKUP), `'${MARKUP}'`];
  const rules = [
    `[attributes.Set]\n${key} = 1\n[actors.${key}]\nattributes = ["Set"]\n[abilities.${key}]\nscript = "wait(1)"`,
    `[effects.${key}]\nduration = 1\nmodifiers = [{ attribute = ${key}, add = 1 }]\n[invariants]\n${key} = "0"`,
  ];
  const steps = [
    `spawn ${name} ${name}\ngrant ${name} ${name}\nclient ${name} owns ${name} latency=0.1\napply ${name} to ${name}`,
    `on ${name}: activate ${name} ${name}\nwait 2`,
  ];
  return write("<i id=made>&lt;.gas", [...rules, "---", ...steps].join("\n"));
}

pageTest("names stay text", markup, { status: 1 }, async (page) => {
  assert.equal(await page.locator("#made").count(), 0);
  assert.equal(await page.title(), "<i id=made>&lt;.gas – gas report");
  for (const place of ["summary", ".name", ".side", "rect title", "#lines", "#problems", "#what", "#trace"]) {
    assert.ok((await page.locator(place).allTextContents()).join().includes(MARKUP), place);
  }
});

const PULSE = `[attributes.Vitals]\nHealth = 100\nArmor = 5
[effects.Pulse]\nduration = "infinite"\nperiod = 0.01\nmodifiers = [{ attribute = "Health", add = "random() - 0.5" }]\n---\n`;

pageTest(
  "a scenario with no steps says so",
  () => write("empty.gas", PULSE),
  {},
  async (page) => {
    await page.keyboard.press("End");
    await page.getByLabel("Zoom in").click();
    assert.equal(await textOf(page, "#what"), "No step was played.");
  },
);

function crowd() {
  const steps = Array.from({ length: 40 }, (_, number) => `spawn a${number}\napply Pulse to a${number}\n`);
  return write("crowd.gas", `${PULSE}${steps.join("")}wait 1`);
}

pageTest("a crowd starts folded, and steady values start as text", crowd, {}, async (page) => {
  const last = page.locator('details[data-name="a39"]');
  assert.equal(await last.locator(".band").count(), 0);
  await last.locator("summary").click();
  assert.equal(await last.locator(".steady").innerText(), "Armor 5");
  await page.getByLabel("Steady values").check();
  assert.equal(await last.locator('.band[data-name="Armor"] .value').innerText(), "5");
});

for (const scenario of ["games/lyra", "prediction/net-bad-link", "prediction/net-others"]) {
  pageTest(
    `${scenario} fits a narrow window at every step`,
    `tests/cases/${scenario}.gas`,
    { viewport: { width: 600, height: 700 } },
    async (page) => {
      const widest = await page.evaluate(() => {
        const slider = document.getElementById("slider");
        const widths = Array.from({ length: Number(slider.max) + 1 }, (_, step) => {
          slider.value = step;
          slider.dispatchEvent(new Event("input"));
          return document.documentElement.scrollWidth;
        });
        return Math.max(...widths);
      });
      assert.equal(widest, 600);
      assert.match(await textOf(page, "#where"), /^Step (\d+) of \1 /);
    },
  );
}
