"""Every page in Chromium, opened from a folder."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from bs4 import BeautifulSoup

BOOK = Path(__file__).parents[2] / "book"
PAGES = [f"book/{page.stem}.html" for page in sorted(BOOK.glob("*.md"))] + ["search.html"]
PAGE_LIMIT = 1_500_000  # bytes
PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1400, "height": 900}

UNFOLD = """
document.querySelectorAll('.solution > .admonition-title').forEach(title => title.click());
document.querySelectorAll('article details').forEach(box => box.open = true);
"""
UNRENDERED = r"""() => {
  const failed = 'mjx-merror, mjx-mtext[style*="red"], .math:not(:has(mjx-container))';
  const prose = document.querySelector('article, main').cloneNode(true);
  prose.querySelectorAll('.math, pre, code, script').forEach(node => node.remove());
  const stray = prose.textContent.match(/.{0,30}(\$|\\[a-z]{2,}|:::|\{[a-z:]+\}).{0,30}/g) ?? [];
  return [...document.querySelectorAll(failed)].map(node => node.textContent).concat(stray);
}"""
PIXELS = """async image => {
  await image.decode();
  const canvas = Object.assign(document.createElement('canvas'), {width: 400, height: 300});
  canvas.getContext('2d').drawImage(image, 0, 0, 400, 300);
  return canvas.toDataURL();
}"""
# axe takes time for each element, and most are glyphs in formulas or tokens in listings. Each
# formula keeps its size and its text, and each kind of token is kept once for each background.
THIN_OUT = """() => {
  const formulas = [...document.querySelectorAll('mjx-math')];
  const sizes = formulas.map(formula => formula.getBoundingClientRect());
  formulas.forEach((formula, i) => {
    formula.replaceChildren();
    Object.assign(formula.style, {width: `${sizes[i].width}px`, height: `${sizes[i].height}px`});
  });
  for (const spoken of document.querySelectorAll('mjx-assistive-mml')) spoken.textContent += '';
  const seen = new Set();
  for (const token of document.querySelectorAll('pre span')) {
    const kind = [token, token.closest('.cell_input, .output'), token.closest('.admonition')]
      .map(element => element?.className).join();
    if (seen.has(kind)) token.replaceWith(...token.childNodes);
    seen.add(kind);
  }
  document.body.normalize();
}"""
AXE = """async rules => {
  const options = {preload: false, resultTypes: ['violations'], ...(rules ? {runOnly: rules} : {})};
  const found = await axe.run(document, options);
  return found.violations
    .filter(rule => ['serious', 'critical'].includes(rule.impact))
    .flatMap(rule => rule.nodes.slice(0, 4).map(n => `${rule.id}: ${n.html} ${n.failureSummary}`));
}"""


@pytest.fixture
def tab(browser):
    """A tab that fails the test if it logs an error or asks for anything outside the site."""
    context = browser.new_context(offline=True, viewport=PHONE)
    tab, faults = context.new_page(), []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda line: line.type == "error" and faults.append(line.text))
    tab.on("requestfailed", lambda request: faults.append(request.url))
    tab.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    yield tab
    context.close()
    assert faults == []


@pytest.mark.parametrize("page", PAGES)
def test_page_works_offline_on_a_phone_and_for_every_reader(built, tab, page):
    assert (built.site / page).stat().st_size < PAGE_LIMIT
    tab.goto((built.site / page).as_uri())
    tab.evaluate("window.MathJax?.startup.promise")
    tab.add_style_tag(content="* { transition: none !important; scroll-behavior: auto !important }")
    assert tab.locator(".solution:not(.toggle-hidden), .answer[open]").count() == 0
    tab.evaluate(UNFOLD)
    assert tab.locator(".solution.toggle-hidden").count() == 0
    assert tab.evaluate(UNRENDERED) == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    for figure in tab.locator(".interactive").all():
        for control in figure.locator("input, select").all():
            opening = control.input_value()
            pictures = []
            for key in "Home", "End":
                control.press(key)
                pictures.append(figure.locator(".frame").evaluate(PIXELS))
            assert pictures[0] != pictures[1], f"{control.get_attribute('data-names')} does nothing"
            control.evaluate("(control, value) => control.value = value", opening)

    tab.evaluate(THIN_OUT)
    tab.evaluate(AXE_SCRIPT)
    assert tab.evaluate(AXE, ["scrollable-region-focusable", "button-name"]) == []
    tab.set_viewport_size(DESKTOP)
    assert tab.evaluate(AXE) == []
    tab.emulate_media(color_scheme="dark")
    tab.wait_for_selector("html[data-theme=dark]")
    assert tab.evaluate(AXE, ["color-contrast", "link-in-text-block"]) == []


def test_the_first_page_leads_to_the_preface_and_search_works(built, tab):
    tab.goto((built.site / "index.html").as_uri())
    tab.wait_for_url("**/book/preface.html")
    tab.get_by_role("button", name="Search").first.click()
    tab.keyboard.insert_text("broadcasting")
    tab.keyboard.press("Enter")
    tab.wait_for_url("**/search.html?q=broadcasting")
    tab.locator("#search-results a[href*='preface.html']").first.wait_for()


def test_both_menus_open_on_a_phone(built, tab):
    tab.goto((built.site / "book/preface.html").as_uri())
    icon = "button => getComputedStyle(button.firstElementChild, '::before').fontFamily"
    assert "Font Awesome" in tab.locator(".primary-toggle:visible").evaluate(icon)
    tab.locator(".secondary-toggle:visible").click()
    tab.get_by_role("dialog").get_by_role("link", name="Notation").click()
    tab.wait_for_url("**/preface.html#notation")
    tab.locator(".primary-toggle:visible").click()
    tab.get_by_role("dialog").get_by_role("link", name="Assignments").click()
    tab.wait_for_url("**/assignments.html")


def test_every_link_within_the_site_arrives(built):
    pages = {
        path: BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for path in built.site.resolve().rglob("*.html")
        if "_static" not in path.parts
    }
    anchors = {path: {tag["id"] for tag in page(id=True)} | {""} for path, page in pages.items()}
    broken = []
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            link = urlsplit(tag.get("href") or tag.get("src") or "")
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                if not target.exists() or unquote(link.fragment) not in anchors.get(target, {""}):
                    broken.append((path.name, link.geturl()))
    assert broken == []
