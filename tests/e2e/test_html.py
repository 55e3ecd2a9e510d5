"""HTML reports, as Chromium shows them."""

import html
import json
import re
import shutil
import subprocess

from harness import IS_ROOT, PATIENCE, ROOT, Case, workload

DATA = ROOT / "tests/data"
THREAD, FUNCTION = "<img src=x>", "</script><!--<script>"

# Runs after the page's own script, uses the flame graph, and leaves what it saw in the title.
PROBE = """<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((element) => element.textContent);
const call = (name) => all(".call").find((element) => element.textContent === name);
const seen = {images: all("img").length, lanes: texts(".timeline-chart .row span"),
  charts: all("figure").map((element) => element.className), calls: texts(".call"),
  width: call("parse").getAttribute("width")};
call("parse").onclick();
seen.zoomed = call("parse").getAttribute("width");
const search = document.querySelector(".flame-chart input");
search.value = "SCRIPT";
search.oninput();
seen.found = texts(".found");
seen.share = texts(".flame-chart .controls span");
document.title = JSON.stringify(seen);
</script>"""


def charts(page):
    blocks = re.findall(r'<script type="application/json">(.*?)</script>', page, re.S)
    return [json.loads(block) for block in blocks]


class Html(Case):
    def report(self, *arguments):
        command, rest = arguments[0], arguments[1:]
        self.pptop(command, "-o", "out.html", *rest)
        return (self.folder / "out.html").read_text()

    def open_in_chromium(self, page):
        chromium = shutil.which("chromium")
        self.assertIsNotNone(chromium, "run scripts/install-packages test")
        (self.folder / "page.html").write_text(page)
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
        flags += " disable-component-update disable-sync dump-dom" + " no-sandbox" * IS_ROOT
        done = subprocess.run(
            [chromium, *(f"--{flag}" for flag in flags.split())]
            + [f"--user-data-dir={self.folder}/profile", (self.folder / "page.html").as_uri()],
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_charts_work_and_names_stay_text(self):
        recording = (DATA / "version2.rec").read_text()
        recording = recording.replace(",,main\nreading", f",,{THREAD}\nreading")
        (self.folder / "run.pptop").write_text(recording.replace("next_token", FUNCTION))
        page = self.report("replay", "run.pptop")
        bench = [DATA / f"reports/size{n}.pptop" for n in (1, 2)]
        others = self.report("compare", *bench)
        others += self.report("fit", "-r", 1, "--sizes", "1,2,4", "--", "true", "{n}")
        blocks = "".join(re.findall(r'<script type="application/json">.*?</script>', others, re.S))
        page = page.replace("</main>", blocks + "</main>").replace("</body>", PROBE + "</body>")
        shown = self.open_in_chromium(page)
        seen = json.loads(html.unescape(re.search("<title>(.*)</title>", shown)[1]))
        kinds = [name.removesuffix("-chart") for name in dict.fromkeys(seen["charts"])]
        self.assertEqual(kinds, ["timeline", "split", "flame", "changes", "runs", "curve"])
        self.assertEqual(seen["images"], 0)
        self.assertIn(f"{THREAD} 70", seen["lanes"])
        self.assertIn(FUNCTION, seen["calls"])
        self.assert_near(float(seen["width"][:-1]), 100 * 600 / 950, 0.01)
        self.assertEqual(seen["zoomed"], "100%")
        self.assertEqual(
            (seen["found"], seen["share"]), ([FUNCTION], ["≈63.2% of the whole matches"])
        )

    def test_why_and_profile_have_findings_before_charts(self):
        for command, first in [("why", "watched for"), ("profile", "90 samples")]:
            with self.subTest(command):
                page = self.report(command, DATA / "version2.rec")
                self.assertIn(first, re.search("<h2>(.*)</h2>", page)[1])
                by_kind = {chart["kind"]: chart for chart in charts(page)}
                timeline, split, flame = (by_kind[k] for k in ("timeline", "split", "flame"))
                self.assertEqual(next(iter(by_kind)), "timeline" if command == "why" else "flame")
                self.assertEqual(timeline["lanes"][0]["values"], [95])
                self.assertEqual(split["threads"][0]["values"][0], 47.5)
                self.assertEqual(flame["calls"][:4], [0, 0, 950_000_000, 0])

    def test_a_summary_of_recordings_has_no_charts_or_facts_of_just_one(self):
        page = self.report("replay", "--summary", DATA / "version2.rec", DATA / "version1.rec")
        self.assertIn("version1.rec</td>", page)
        self.assertEqual((charts(page), "Host: " in page), ([], False))

    def test_a_very_short_last_interval_joins_the_step_before_it(self):
        lines = (DATA / "version2.rec").read_text().replace(",2000000000,", ",1010000000,")
        (self.folder / "run.pptop").write_text(lines)
        timeline = charts(self.report("replay", "run.pptop"))[0]
        self.assertEqual(timeline["edges"], [0, 1.01])
        self.assert_near(timeline["totals"][0]["values"][0], 95 / 1.01, 0.01)
        self.assertEqual([total["name"] for total in timeline["totals"]], ["CPU%"])

    def test_a_page_does_not_grow_with_the_threads_that_ended(self):
        lines = (DATA / "version2.rec").read_text().splitlines()[:8]
        for task in range(1, 4001):
            lines.append(f"task,1000000000,{task},thread,,,,,70,{69 + task},1,0,900000000,t{task}")
            lines.append(f"reading,1000000000,{task},task-clock,1000,1000,1000,exact,,,,,,")
        lines += ["frame,1000000000,8000,check,12000000,,,,,,,,,", "end,,,,,,,,,,,,,\n"]
        (self.folder / "run.pptop").write_text("\n".join(lines))
        page = self.report("replay", "run.pptop")
        self.assertIn("The total includes 2500 less busy rows.", page)
        self.assertLess(len(page), 600_000)

    def test_stat_shows_each_run(self):
        page = self.report("stat", "-r", 3, "--", *workload("spin=1"))
        self.assertEqual({len(chart["rows"][0]["runs"]) for chart in charts(page)}, {3})

    def test_the_chart_of_a_comparison_has_the_intervals_of_its_table(self):
        commands = ["sleep 0.001", "sleep 0.03"]
        page = self.report("compare", "-o", "out.json", "--max-runs", 10, *commands)
        rows = json.loads((self.folder / "out.json").read_text())["rows"]
        row = next(r for r in rows if (r["command"], r["measure"]) == (commands[1], "real-time"))
        drawn = next(r for r in charts(page)[0]["rows"] if r["name"] == "B real-time")
        keys = ["ci_low_pct", "change_pct", "ci_high_pct"]
        for value, key in zip(drawn["values"], keys, strict=True):
            self.assertAlmostEqual(value, row[key], delta=0.001)

    def test_a_program_is_not_labelled_with_the_pid_of_its_first_process(self):
        script = "sleep 0.05; sleep 0.05"
        self.pptop("-b", "-I", 10, "--by", "program", "-o", "out.html", "--", "sh", "-c", script)
        lanes = charts((self.folder / "out.html").read_text())[0]["lanes"]
        self.assertEqual([lane["id"] for lane in lanes if lane["name"] == "sleep"], [None])
