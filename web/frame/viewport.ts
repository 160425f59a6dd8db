/** Safari lays the keyboard over the page instead of resizing it, which would hide the composer. */
export function fitVisibleViewport(): void {
  const viewport = window.visualViewport;
  if (!viewport) return;
  const { style } = document.documentElement;
  const fit = (): void => {
    const zoomed = viewport.scale > 1.01;
    style.setProperty("--viewport-height", zoomed ? null : `${viewport.height}px`);
    style.setProperty("--viewport-top", zoomed ? null : `${viewport.offsetTop}px`);
  };
  viewport.addEventListener("resize", fit);
  viewport.addEventListener("scroll", fit);
}
