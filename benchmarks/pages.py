"""Time the pages of a built site in Chromium: python benchmarks/pages.py _build/html

Each load starts with an empty cache. The local server compresses nothing, so `gzipped` also gives
the bytes that a usual host would send. The times are the best of three.
"""

import argparse
import gzip
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Browser, sync_playwright

# Milliseconds from the request until the first text, and until all the formulas are on screen.
TIMES = """async () => {
  await window.MathJax?.startup.promise;
  await document.fonts.ready;
  await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  const typeset = performance.now();
  const painted = await new Promise(done =>
    new PerformanceObserver(list => done(list.getEntries()[0].startTime))
      .observe({type: "paint", buffered: true}));
  return [painted, typeset];
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args: object) -> None:
        pass


def load(browser: Browser, url: str) -> tuple[float, float, set[str]]:
    """The two times, and the paths that the page fetched."""
    with browser.new_context() as context:
        page, paths = context.new_page(), set()
        page.on("requestfinished", lambda request: paths.add(urlsplit(request.url).path))
        page.goto(url)
        painted, typeset = page.evaluate(TIMES)
        return painted, typeset, paths


def main(site: Path) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"{'page':<26}{'kB':>7}{'gzipped':>9}{'painted':>10}{'typeset':>10}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for page in sorted(site.glob("book/*.html")):
            url = f"http://127.0.0.1:{server.server_port}/book/{page.name}"
            painted, typeset, paths = zip(*(load(browser, url) for _ in range(3)), strict=True)
            files = [(site / unquote(path).lstrip("/")).read_bytes() for path in paths[0]]
            plain, packed = sum(map(len, files)), sum(len(gzip.compress(file)) for file in files)
            print(
                f"{page.stem:<26}{plain / 1000:7.0f}{packed / 1000:9.0f}"
                f"{min(painted) / 1000:8.2f} s{min(typeset) / 1000:8.2f} s",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    main(parser.parse_args().site)
