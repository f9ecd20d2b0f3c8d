// Repairs to the theme, for keyboards, screen readers and phones.

// A formula or listing that is wider than the screen scrolls, so the keyboard must reach it.
const scrolling = new ResizeObserver((entries) => {
  const wide = entries.map(({ target: box }) => box.scrollWidth > box.clientWidth);
  entries.forEach(({ target: box }, i) => {
    if (wide[i]) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  });
});
window.addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  const boxes = document.querySelectorAll("div.math > mjx-container, pre");
  for (const box of boxes) scrolling.observe(box);
});

for (const entry of document.querySelectorAll('[role="doc-biblioentry"]')) {
  entry.setAttribute("role", "listitem");
}

// On a phone, the list of sections would stay open over the section that was chosen.
document.addEventListener("click", ({ target }) => target.closest("a")?.closest("dialog")?.close());
