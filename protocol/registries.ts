/** The hosts of the "registries" policy, by ecosystem. Sandboxes may only download from them. */
export const REGISTRIES = {
  JavaScript: ["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "jsr.io", "npm.jsr.io", "nodejs.org"],
  Python: ["pypi.org", "pypi.python.org", "files.pythonhosted.org"],
  Conda: ["conda.anaconda.org", "repo.anaconda.com"],
  Rust: ["crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org"],
  Go: ["proxy.golang.org", "sum.golang.org"],
  Java: [
    "repo.maven.apache.org",
    "repo1.maven.org",
    "plugins.gradle.org",
    "plugins-artifacts.gradle.org",
    "services.gradle.org",
  ],
  Ruby: ["rubygems.org", "index.rubygems.org"],
  PHP: ["packagist.org", "repo.packagist.org"],
  ".NET": ["api.nuget.org"],
  Elixir: ["repo.hex.pm", "builds.hex.pm"],
  Dart: ["pub.dev"],
  Debian: ["deb.debian.org", "security.debian.org"],
  Ubuntu: ["archive.ubuntu.com", "security.ubuntu.com", "ports.ubuntu.com"],
  Alpine: ["dl-cdn.alpinelinux.org"],
};
