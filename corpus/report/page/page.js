// The filter and the keys. The page is whole without them, and nothing here makes
// markup from text.
"use strict";
(() => {
  const filter = document.getElementById("filter");
  if (!filter) return;
  const count = document.getElementById("count");
  const toggles = [...document.querySelectorAll("button[data-section]")];
  const sections = [...document.querySelectorAll(".findings")].map((node) => ({
    node,
    more: node.querySelector(".more"),
    total: node.querySelector(".n"),
    limit: Number(node.dataset.rows),
    rows: [...node.querySelectorAll("details")].map((node) => ({ node })),
  }));
  const pressed = (toggle) => toggle.getAttribute("aria-pressed") === "true";

  // What a row is searched by: its section's name and its own words, but no labels.
  function words(section, row) {
    row.words ??= [section.node.dataset.name, ...[...row.node.querySelectorAll("summary, dd, .diff > *")].map((n) => n.textContent)]
      .join("\n").toLowerCase();
    return row.words;
  }

  function show() {
    const terms = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = toggles.filter(pressed).map((toggle) => toggle.dataset.section);
    let all = 0, found = 0;
    for (const section of sections) {
      const wanted = chosen.length === 0 || chosen.includes(section.node.id);
      let matches = 0;
      for (const row of section.rows) {
        const match = wanted && terms.every((term) => words(section, row).includes(term));
        const hidden = !match || ++matches > section.limit;
        if (row.node.hidden !== hidden) row.node.hidden = hidden;
      }
      section.node.hidden = matches === 0;
      section.total.textContent = matches === section.rows.length ? matches : `${matches} of ${section.rows.length}`;
      section.more.hidden = matches <= section.limit;
      section.more.textContent = `Show more (${matches - section.limit} left)`;
      all += section.rows.length;
      found += matches;
    }
    count.textContent = terms.length + chosen.length > 0 ? `${found} of ${all}` : "";
    document.getElementById("nothing").hidden = found > 0;
  }

  function clear() {
    filter.value = "";
    for (const toggle of toggles) toggle.setAttribute("aria-pressed", "false");
    show();
  }

  function step(by) {
    const stops = [...document.querySelectorAll("details:not([hidden]) > summary, .more:not([hidden])")];
    const here = document.activeElement.closest("details")?.firstElementChild ?? document.activeElement;
    stops[Math.max(0, Math.min(stops.length - 1, stops.indexOf(here) + by))]?.focus();
  }

  filter.addEventListener("input", show);
  for (const toggle of toggles) {
    toggle.addEventListener("click", () => {
      toggle.setAttribute("aria-pressed", String(!pressed(toggle)));
      show();
    });
  }
  for (const section of sections) {
    section.more.addEventListener("click", () => {
      const shown = () => section.rows.filter((row) => !row.node.hidden);
      const before = shown().length;
      section.limit *= 5;
      show();
      shown()[before].node.firstElementChild.focus();
    });
  }
  // A link into the findings must not lead to one that the filter hides.
  for (const link of document.querySelectorAll('a[href^="#s"]')) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      clear();
      const section = document.getElementById(link.hash.slice(1));
      section.scrollIntoView();
      section.querySelector("summary").focus({ preventScroll: true });
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const keys = event.target === filter
      ? { Escape: clear, Enter: () => step(1), ArrowDown: () => step(1) }
      : { Escape: clear, "/": () => { filter.focus(); filter.select(); }, j: () => step(1), k: () => step(-1) };
    if (Object.hasOwn(keys, event.key)) {
      event.preventDefault();
      keys[event.key]();
    }
  });
  show();
})();
