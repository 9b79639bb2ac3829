// Runs before the page is drawn, so that the chosen theme never flashes.
{
  const root = document.documentElement;
  const remember = (theme) => {
    try {
      if (theme) localStorage.theme = theme;
      return localStorage.theme;
    } catch {
      return theme; // The browser blocks storage for this site.
    }
  };
  root.dataset.theme = remember() ?? "";
  document.addEventListener("click", ({ target }) => {
    if (target.id !== "theme") return;
    const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = remember((root.dataset.theme || systemTheme) === "dark" ? "light" : "dark");
  });
}
