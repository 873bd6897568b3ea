// The page follows the system's light or dark setting until the reader presses the button.
{
  const button = /** @type {HTMLElement} */ (document.getElementById("theme"));
  button.ariaPressed = String(matchMedia("(prefers-color-scheme: dark)").matches);
  button.addEventListener("click", () => {
    const isDark = button.ariaPressed !== "true";
    button.ariaPressed = String(isDark);
    document.documentElement.style.colorScheme = isDark ? "dark" : "light";
  });
}
