// Conveniences only: every page and form works without this script.
"use strict";

const root = document.documentElement;

// Storage throws where the browser forbids it, and the theme then lasts for one page.
function rememberedTheme(theme) {
  try {
    if (theme) localStorage.setItem("theme", theme);
    return localStorage.getItem("theme");
  } catch {
    return theme;
  }
}

root.dataset.theme = rememberedTheme() ?? "";

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = rememberedTheme(dark ? "light" : "dark");
}

function showAge(time) {
  const minutes = (new Date(time.dateTime) - Date.now()) / 60000;
  const units = [["day", 24 * 60], ["hour", 60], ["minute", 1]];
  const [unit, size] = units.find(([, size]) => -minutes >= size) ?? [];
  time.title = time.textContent;
  if (-minutes > 30 * 24 * 60) time.textContent = time.dateTime.slice(0, 10);
  else time.textContent = unit ? new Intl.RelativeTimeFormat("en").format(Math.trunc(minutes / size), unit) : "just now";
}

function selectLine(event) {
  event.preventDefault();
  const editor = document.getElementById("new");
  const lines = editor.value.split("\n");
  const index = Math.min(event.currentTarget.dataset.line, lines.length) - 1;
  const start = lines.slice(0, index).reduce((sum, line) => sum + line.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + lines[index].length);
  editor.scrollTop = index * parseFloat(getComputedStyle(editor).lineHeight) - editor.clientHeight / 2;
}

function shortcut(event) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.form) {
    event.preventDefault();
    event.target.form.requestSubmit();
  } else if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    const search = document.querySelector("[name=q]");
    search?.focus();
    search?.select();
  }
}

// While the search index fills, the results refresh until the visitor does something.
function retrySearch(link) {
  const timer = setTimeout(() => location.replace(link.href), 2000);
  for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, () => clearTimeout(timer));
}

addEventListener("DOMContentLoaded", () => {
  const theme = document.getElementById("theme");
  theme.hidden = false;
  theme.addEventListener("click", switchTheme);
  root.classList.add("scripted");
  addEventListener("keydown", shortcut);
  document.querySelectorAll("time").forEach(showAge);
  document.querySelectorAll("[data-line]").forEach((link) => link.addEventListener("click", selectLine));
  document.querySelectorAll("[data-retry]").forEach(retrySearch);
});
