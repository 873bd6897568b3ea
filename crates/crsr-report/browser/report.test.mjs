// Opens reports of the real binary in headless Chromium: the one that CHROMIUM names, or that on PATH.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const repository = path.join(import.meta.dirname, "../../..");
const onPath = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find((file) => fs.existsSync(file));

/** @type {import("playwright-core").Browser} */
let browser;
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "crsr-report-"));

/** @type {(name: string, body: () => Promise<void>) => unknown} */
const test = (name, body) =>
  it(name, { skip: executablePath ? false : "there is no chromium on PATH" }, body);

/**
 * Runs `crsr kill` in `folder`, and gives the page's address and the rows of results.csv.
 * @param {string} folder
 * @param {string[]} options
 */
function kill(folder, ...options) {
  const out = fs.mkdtempSync(path.join(scratch, "out-"));
  const crsr = ["run", "--quiet", "--manifest-path", path.join(repository, "Cargo.toml"), "--"];
  execFileSync("cargo", [...crsr, "kill", "--quiet", "--out", out, ...options], { cwd: folder });
  const lines = fs.readFileSync(path.join(out, "results.csv"), "utf8").trim().split("\n").slice(1);
  const rows = lines.map((line) => {
    const [id, family, operator, , number, status] = line.split(",");
    return { id, family, operator, line: number, status };
  });
  return { url: pathToFileURL(path.join(out, "report.html")).href, rows };
}

/**
 * Runs `steps` on a new page, which must raise no error and fetch nothing.
 * @param {string} url
 * @param {(page: Page) => Promise<void>} steps
 */
async function visit(url, steps) {
  await using page = await browser.newPage();
  /** @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || troubles.push(request.url()));
  await page.goto(url);
  await steps(page);
  assert.deepEqual(troubles, []);
}

/** @param {Page} page */
const found = async (page) => Number.parseInt((await page.innerText("#found")).replaceAll(",", ""));

/** @param {Page} page */
const chosenId = (page) => page.innerText("#detail > div > code");

/**
 * @param {Page} page
 * @param {string} name
 */
async function openView(page, name) {
  await page.click(`#views a[href="#view=${name}"]`);
  await page.waitForSelector(`#${name}`);
}

describe("report.html", () => {
  /** @type {ReturnType<typeof kill>} */
  let hospital;

  before(async () => {
    if (!executablePath) return;
    hospital = kill(repository, "policies/hospital.xml", "--requests", "requests/hospital");
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });

  after(async () => {
    await browser?.close();
    fs.rmSync(scratch, { recursive: true, force: true });
  });

  test("opens on the survivors, each with a request and two different answers", () =>
    visit(hospital.url, async (page) => {
      assert.equal(await found(page), hospital.rows.filter((row) => row.status === "survived").length);
      assert.ok((await page.locator(".request dt").count()) > 0);
      const answers = await page.locator(".answers > div").allInnerTexts();
      assert.notEqual(answers[0].replace("policy", "mutant"), answers[1]);
    }));

  test("the filters give the rows of results.csv", () =>
    visit(hospital.url, async (page) => {
      for (const status of ["survived", "undecided", "equivalent", "killed"]) {
        await page.check(`input[value=${status}]`);
        for (const name of ["classic", "CB"]) {
          await page.selectOption("#operator", name);
          const rows = hospital.rows.filter((row) => [row.family, row.operator].includes(name));
          assert.equal(await found(page), rows.filter((row) => row.status === status).length);
        }
      }
    }));

  test("the search needs every word, in any letter case", () =>
    visit(hospital.url, async (page) => {
      await page.fill("#search", "EXPIRED closed-account cb-");
      assert.equal(await found(page), 1);
      assert.match(await page.innerText("#detail"), /no longer accepts subject.account = "expired"/);
      await page.fill("#search", "expired unicorn");
      assert.equal(await page.innerText("#detail"), "No mutant fits these filters.");
    }));

  test("the keyboard alone reaches the search, the last mutant, its source and back", () =>
    visit(hospital.url, async (page) => {
      const press = async (/** @type {string[]} */ ...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      };
      await press("/", "Tab", "ArrowLeft");
      assert.equal(await found(page), hospital.rows.length);
      const first = await chosenId(page);
      await press("/", "Enter", "ArrowDown");
      assert.notEqual(await chosenId(page), first);
      await press("End");
      const last = hospital.rows.findLast((row) => row.status !== "survived");
      assert.equal(await chosenId(page), last?.id);

      await press("Tab", "Tab", "Tab", "Enter");
      assert.equal(await page.innerText("#listing :focus .row > :first-child"), last?.line);
      await page.goBack();
      await page.waitForSelector("#list:focus");
      assert.equal(await chosenId(page), last?.id);
    }));

  test("the source is made as it scrolls by, and marks exactly the lines where a mutant survives", () =>
    visit(`${hospital.url}#view=source`, async (page) => {
      const runs = await page.locator("#listing > div").all();
      assert.equal(await runs.at(-1)?.innerText(), "");
      for (const run of runs) {
        await run.scrollIntoViewIfNeeded();
        await run.locator(".row").first().waitFor();
      }
      const lines = hospital.rows.filter((row) => row.status === "survived").map((row) => row.line);
      const marked = await page.locator("#listing .row.bad > :first-child").allInnerTexts();
      assert.deepEqual(new Set(marked), new Set(lines));
    }));

  test("the matrix names the request under the cursor", () =>
    visit(`${hospital.url}#view=requests`, async (page) => {
      assert.match(await page.innerText("#cell"), /^break-the-glass against mutants 1–\d+ \(CR\)/);
      await page.press("#matrix", "ArrowDown");
      assert.doesNotMatch(await page.innerText("#cell"), /^break-the-glass /);
    }));

  test("the bit vector of the paper's sample has both spellings", () =>
    visit(`${kill(repository, "policies/univ.xml", "-r", "requests/univ").url}#view=bits`, async (page) => {
      assert.deepEqual(await page.locator("#spellings pre").allInnerTexts(), ["0111110111", "1111110111"]);
      assert.equal(await page.locator(".bit").count(), 10);
    }));

  test("the page follows the system's theme, and then the button", () =>
    visit(hospital.url, async (page) => {
      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      const light = await background();
      await page.emulateMedia({ colorScheme: "dark" });
      const dark = await background();
      assert.notEqual(dark, light);
      await page.click("#theme");
      assert.equal(await background(), light);
    }));

  test("every view opens when there are no mutants", () =>
    visit(
      kill(repository, "policies/univ.xml", "-r", "requests/univ", "--operators", "ROA").url,
      async (page) => {
        assert.equal(await found(page), 0);
        for (const view of ["source", "operators", "requests", "bits"]) await openView(page, view);
      },
    ));

  test("markup in an id, a value, a comment, a reason or a file's name stays text", async () => {
    const folder = path.join(scratch, "markup");
    fs.cpSync(path.join(repository, "crates/crsr/tests/markup"), folder, { recursive: true });
    fs.renameSync(path.join(folder, "policy.xml"), path.join(folder, "<img src=x>.xml"));
    await visit(kill(folder, "<img src=x>.xml", "--requests", "requests.csv").url, async (page) => {
      const shows = async (/** @type {string} */ selector, /** @type {string} */ text) => {
        assert.ok((await page.innerText(selector)).includes(text), `no ${text} in ${selector}`);
      };
      await shows("h1", "<img src=x>.xml");
      await page.selectOption("#operator", "ROA");
      await shows("#detail h2", '"><img src=x>&amp;');
      await shows(".request", "</script><img src=x>]]> `a`");
      await shows(".answers", "obligation <img src=x>");
      await openView(page, "source");
      await shows("#listing", '<!-- </script><script>window.injected = "comment"</script><img src=x> -->');
      await openView(page, "operators");
      await shows("#set-aside", "<img src=x> & so on");
      await openView(page, "requests");
      await shows("#redundant", "<img src=x>second");
      await shows("#cell", "<img src=x>first");
      await openView(page, "bits");
      await shows("#bit-list", "</script><img src=x>");
      assert.equal(await page.locator("img, b").count(), 0);
      assert.equal(await page.evaluate(() => "injected" in window), false);
    });
  });
});
