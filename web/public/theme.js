// Runs before the first paint, which the app's own code is too late for. An inline script would breach the policy.
try {
  const { theme } = JSON.parse(localStorage.getItem("slipway:appearance:device") ?? "{}");
  if (theme) document.documentElement.dataset.theme = theme;
} catch {
  // Where storage is forbidden, the system's theme holds.
}
