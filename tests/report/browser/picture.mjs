// Takes the picture that the README shows.

import { close, open } from "./browser.mjs";

const { page } = await open("tests/report/ambush.gas", { viewport: { width: 1280, height: 680 } });
await page.getByText("on ana: activate mage Blink as second").click();
await page.mouse.move(0, 0);
await page.screenshot({ path: "docs/report.png" });
await close();
