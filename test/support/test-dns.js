import dns from "node:dns/promises";

// Preloaded into an install, this stands in for a name server that knows one name.
const { lookup } = dns;
dns.lookup = (host, options) => lookup(host === "registry.test" ? "127.0.0.2" : host, options);
