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

const NARROW = { viewport: { width: 600, height: 700 } };
const stepNumber = async (page) => Number(/^Step (\d+)/.exec(await textOf(page, "#where"))[1]);
const isCut = (node) => node.scrollWidth > node.clientWidth;

async function assertInside(inner, outer) {
  const [own, room] = await Promise.all([inner, outer].map(extent));
  assert.ok(own.top >= room.top - 1 && own.bottom <= room.bottom + 1 && own.right <= room.right + 1);
}

async function drag(page, from, to, y) {
  await page.mouse.move(from, y);
  await page.mouse.down();
  await page.mouse.move(to, y);
  await page.mouse.up();
}

pageTest("a narrow window wraps the lines of the trace", AMBUSH, { ...NARROW, hash: "#step=8" }, async (page) => {
  assert.equal(await page.locator("#trace").evaluate(isCut), false);
  await page.setViewportSize({ width: 400, height: 600 });
  assert.equal(await page.locator("#trace").evaluate(isCut), false);
});

pageTest("a narrow window says what kind each row is", AMBUSH, NARROW, async (page) => {
  for (const [name, kind] of Object.entries({ Haste: "effect", Blink: "ability", Silenced: "tag" })) {
    assert.match(await row(page, name).locator(".label").innerText(), new RegExp(`${name}\\s+${kind}`));
  }
});

for (const width of [640, 1280]) {
  const viewport = { width, height: 360 };
  pageTest(`a ${width} by 360 window has room for the trace`, AMBUSH, { viewport }, async (page) => {
    assert.ok((await extent(page.locator("#trace"))).height >= 100);
    assert.ok((await extent(page.locator("#timeline"))).height >= 130);
    await page.keyboard.press("End");
    assert.equal(await page.evaluate(() => scrollY), 0);
    await page.locator("#trace").scrollIntoViewIfNeeded();
    assert.ok((await extent(page.locator("#trace"))).bottom <= 361);
  });
}

pageTest("a click reads the value that is drawn there", AMBUSH, {}, async (page) => {
  const haste = await extent(row(page, "Haste").locator("rect"));
  const [read, y] = [[], haste.top + 5];
  for (const x of [haste.left - 2, haste.left, haste.right - 2, haste.right + 2]) {
    await page.mouse.click(x, y);
    read.push(await valueOf(page, "Speed"));
  }
  assert.deepEqual(read, ["500", "750\nbase 500", "750\nbase 500", "500"]);
});

const jab = () => write("jab.gas", "[abilities.Jab]\n---\nspawn a\ngrant a Jab\nwait 1\nactivate a Jab\nwait 1");

pageTest("a click on either half of a diamond selects its step", jab, { hash: "#step=1" }, async (page) => {
  const diamond = await extent(page.locator(".instant"));
  await page.mouse.click(diamond.left + 3, diamond.top + 6);
  assert.equal(await textOf(page, "#what"), "activate a Jab");
});

function failingCrowd(...ending) {
  const rules = `[attributes.Vitals]\nHealth = { base = 100, pre_change = "min(value, 100)" }\nArmor = 5
[effects.Potion]\nmodifiers = [{ attribute = "Health", add = 30 }]\n[invariants]\narmored = "Armor >= 0"\n---`;
  const spawns = Array.from({ length: 40 }, (_, number) => `spawn a${number}\nset a${number}.Health 90`);
  return write("failing.gas", [rules, ...spawns, "apply Potion to a3", "wait 1", ...ending].join("\n"));
}

for (const [failure, ...ending] of [
  ["invariant", "set a30.Armor -1"],
  ["expectation", "set a30.Armor 2", "expect a30.Armor == 5"],
]) {
  const scenario = () => failingCrowd(...ending);
  pageTest(`a failed ${failure} opens at its actor, not at a warning`, scenario, { status: 1 }, async (page) => {
    const armor = page.locator('details[data-name="a30"] .band[data-name="Armor"]');
    assert.equal(await textOf(page, "#what"), ending.at(-1));
    await assertInside(armor, page.locator("#timeline"));
    await page.locator("#problems li:not(.fails) button").click();
    await assertInside(page.locator('details[data-name="a3"] .band'), page.locator("#timeline"));
    await page.getByLabel("Filter rows by name").fill("Health");
    await page.locator("#problems .fails button").click();
    await assertInside(armor, page.locator("#timeline"));
  });
}

pageTest("a rejection opens at its undo, and leads to its other steps", AMBUSH, {}, async (page) => {
  assert.match(await textOf(page, "#trace"), /Mana post_change 50 -> 75\n[^]*Request 2 of ana is rejected: require/);
  const stages = await page.locator(".stages button").allTextContents();
  assert.deepEqual(stages, ["sent 1.32 s", "undone 1.6 s", "rejected 1.62 s", "heard 1.92 s"]);
  await page.getByRole("button", { name: "heard" }).click();
  assert.match(await textOf(page, "#what"), /request 2 rejected as requirements/);
});

function unpredicted() {
  const rules = '[abilities.Jab]\nrequire = "!Silenced"\n---\nspawn a\ngrant a Jab\nclient c owns a latency=0.3';
  return write("unpredicted.gas", `${rules}\ntag a +Silenced\non c: activate a Jab\nwait 1`);
}

pageTest("a rejection with nothing to undo opens where the server gave it", unpredicted, {}, async (page) => {
  assert.match(await textOf(page, "#trace"), /^rejected: requirements/);
});

pageTest("after a drag the cursor is at the selected step, or hidden", AMBUSH, { hash: "#step=46" }, async (page) => {
  const blink = () => extent(row(page, "Blink").locator("rect"));
  const whole = await blink();
  await drag(page, whole.left - 5, whole.right + 5, whole.top);
  assert.match(await textOf(page, "#where"), / 0\.3 s /);
  const cursor = await extent(page.locator("#cursor"));
  assert.equal(cursor.left, (await blink()).left);
  await drag(page, cursor.left + 20, cursor.left + 40, whole.top);
  assert.match(await textOf(page, "#where"), / 0\.3 s /);
  assert.equal(await page.locator("#cursor").isVisible(), false);
});

function largeValues() {
  const rules = "[attributes.Purse]\nGold = 1200000\nDebt = -1.2e20\nRate = 1.00001\n---";
  return write("large.gas", `${rules}\nspawn a\nset a.Gold 1450000\nset a.Debt -1.45e20\nset a.Rate 1.00002`);
}

pageTest("the ends of a scale read differently, and fit", largeValues, NARROW, async (page) => {
  const expected = { Gold: ["1200000", "1450000"], Debt: ["-1.45e+20", "-1.2e+20"], Rate: ["1.00001", "1.00002"] };
  for (const [name, labels] of Object.entries(expected)) {
    assert.deepEqual(await row(page, name).locator("text").allTextContents(), labels);
    await assertInside(row(page, name).locator("text").first(), row(page, name));
  }
});

const CLIENTS = ["player_on_the_red_team_one", "player_on_the_red_team_two"];

function namesakes() {
  const joins = CLIENTS.map((name) => `client ${name} latency=0.1`);
  const steps = ["spawn a", ...joins, "set a.Health 60", "wait 1", `on ${CLIENTS[1]}: expect 1`, "expect 2"];
  return write("namesakes.gas", PULSE + steps.join("\n"));
}

pageTest("clients' names are shown whole", namesakes, NARROW, async (page) => {
  for (const name of CLIENTS) {
    const side = row(page, "Health", "client").getByText(name);
    assert.equal(await side.evaluate(isCut), false);
    await assertInside(side, row(page, "Health", "client").filter({ hasText: name }).locator(".label"));
  }
});

pageTest("a client's expect is headed by that client", namesakes, {}, async (page) => {
  await selectLine(page, `on ${CLIENTS[1]}: expect 1`);
  assert.ok((await textOf(page, "#where")).endsWith(`client ${CLIENTS[1]}`));
  await selectLine(page, "expect 2");
  assert.match(await textOf(page, "#where"), /server$/);
});

pageTest("the address follows the selection, and adds no history", AMBUSH, {}, async (page) => {
  const length = await page.evaluate(() => history.length);
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowRight");
  await page.waitForURL(/#step=2$/);
  assert.equal(await page.evaluate(() => history.length), length);
  await page.reload();
  assert.equal(await stepNumber(page), 2);
});

pageTest("the keyboard alone reaches and works every part", AMBUSH, NARROW, async (page) => {
  const press = (key) => page.keyboard.press(key);
  const hasFocus = (selector) => page.evaluate((own) => document.activeElement.matches(own), selector);
  const tabTo = async (selector) => {
    for (let presses = 0; !(await hasFocus(selector)); presses++) {
      assert.ok(presses < 20, `Tab does not reach ${selector}`);
      await press("Tab");
    }
  };
  const scrollDown = async (selector) => {
    await tabTo(selector);
    await press("PageDown");
    await page.waitForFunction((own) => document.querySelector(own).scrollTop > 0, selector);
  };
  await tabTo("#zoom-in");
  await press("Enter");
  await scrollDown("#timeline");
  await tabTo('[data-name="mage"] summary');
  await press("Home");
  assert.ok(await hasFocus('[data-name="mage"] summary'));
  await press("Enter");
  assert.equal(await row(page, "Mana").isVisible(), false);
  await scrollDown("#script");
  for (let step = 1; step < 8; step++) await press("ArrowRight");
  await scrollDown("#trace");
  for (let step = 8; step < 26; step++) await press("ArrowRight");
  await tabTo(".stages button:last-child");
  await press("Enter");
  assert.equal(await stepNumber(page), 34);
  assert.ok(await hasFocus("#trace"));
});
