import { expect, test } from "vitest";
import { findRefusal } from "./address-rules";

const DEV_ORIGIN = "http://localhost:3000";
const PUBLIC_ORIGIN = "https://site.example";
const [LOOPBACK, PUBLIC, OWN_INTERFACE, NEIGHBOR] = ["127.0.0.1", "1.1.1.1", "192.168.1.5", "192.168.1.9"];

/** Without `typedOrigin`, `href` is the typed address. Burnish has the ports 4100 and 4101, behind a proxy. */
function getRefusal(href, addresses, { referrerOrigins = [], canProxyResolve = false, ...policy } = {}) {
  const url = new URL(href);
  return findRefusal(
    { url, addresses, referrerOrigins, canProxyResolve },
    {
      typedOrigin: url.origin,
      isNetworkEnabled: true,
      machineAddresses: [LOOPBACK, OWN_INTERFACE, "fd00::5"],
      studioHost: "localhost:5173",
      isOwnPort: (port) => port === 4100 || port === 4101,
      ...policy,
    },
  );
}

test.each([
  [DEV_ORIGIN, [LOOPBACK, "::1"]],
  ["http://[::1]:3000", ["::1"]],
  ["http://shop.test", [LOOPBACK]],
  [`http://${OWN_INTERFACE}:3000`, [OWN_INTERFACE]],
])("the typed address %s on this machine is allowed, also with the page network off", (href, addresses) => {
  expect([true, false].map((isNetworkEnabled) => getRefusal(href, addresses, { isNetworkEnabled }))).toEqual([
    undefined,
    undefined,
  ]);
});

test("a page of the typed origin may load from that origin, and be redirected within it", () => {
  expect(getRefusal(`${DEV_ORIGIN}/a.css`, [LOOPBACK], { referrerOrigins: [DEV_ORIGIN, DEV_ORIGIN] })).toBeUndefined();
});

test.each([
  ["another port", "http://localhost:3001", [LOOPBACK], [DEV_ORIGIN]],
  ["another name", "http://127.0.0.1:3000", [LOOPBACK], [DEV_ORIGIN]],
  ["another scheme", "https://localhost:3000", [LOOPBACK], [DEV_ORIGIN]],
  ["a public name of this machine", PUBLIC_ORIGIN, [LOOPBACK], [DEV_ORIGIN]],
  ["a name with one local address", PUBLIC_ORIGIN, [PUBLIC, "::ffff:127.0.0.1"], [DEV_ORIGIN]],
  ["another machine of the network", "http://printer.example", [NEIGHBOR], [DEV_ORIGIN]],
  ["the typed origin, from another origin", DEV_ORIGIN, [LOOPBACK], [DEV_ORIGIN, PUBLIC_ORIGIN]],
])("a page or a redirect cannot reach %s", (_, href, addresses, referrerOrigins) => {
  expect(getRefusal(href, addresses, { typedOrigin: DEV_ORIGIN, referrerOrigins })).toBe("not-typed");
});

test.each([
  ["http://localhost:4100", [LOOPBACK]],
  ["http://127.9.9.9:4100", ["127.9.9.9"]],
  ["http://0.0.0.0:4100", ["0.0.0.0"]],
  ["http://[::ffff:7f00:1]:4100", ["::ffff:7f00:1"]],
  ["http://[fd00::5]:4100", ["fd00:0::5"]],
  ["http://laptop.local:4100", [OWN_INTERFACE]],
  ["http://0123abcd.localhost:4100", [LOOPBACK]],
  ["http://localhost:4101", [LOOPBACK]],
  ["http://127.0.0.1:5173", [LOOPBACK]],
])("%s is Burnish's own, even if it is typed", (href, addresses) => {
  expect(getRefusal(href, addresses)).toBe("own-server");
});

test("the public name of a proxy is Burnish's own, and the same port on another machine is not", () => {
  expect(getRefusal("https://studio.example", [PUBLIC], { studioHost: "Studio.example" })).toBe("own-server");
  expect(getRefusal("http://site.example:4100", [PUBLIC])).toBeUndefined();
});

test.each([
  [PUBLIC_ORIGIN, [PUBLIC], undefined],
  ["http://staging.example", [NEIGHBOR], undefined],
  ["http://unknown.example", [], "unknown-host"],
])("the typed address %s needs the page network", (href, addresses, expected) => {
  expect([true, false].map((isNetworkEnabled) => getRefusal(href, addresses, { isNetworkEnabled }))).toEqual([
    expected,
    "network-off",
  ]);
});

test("a page may load from any public origin", () => {
  expect(
    getRefusal(PUBLIC_ORIGIN, [PUBLIC], { typedOrigin: DEV_ORIGIN, referrerOrigins: [DEV_ORIGIN] }),
  ).toBeUndefined();
});

test.each(["169.254.1.1", "fe80::1", "224.0.0.1", "64:ff9b::a00:1"])("%s is refused even if it is typed", (address) => {
  expect(getRefusal(PUBLIC_ORIGIN, [address])).toBe("reserved");
});

test.each(["file:///notes.txt", "ftp://site.example"])("%s is refused for its protocol", (href) => {
  expect(getRefusal(href, [PUBLIC])).toBe("protocol");
});

test.each([
  [[], { canProxyResolve: true }, undefined],
  [[], {}, "unknown-host"],
  [[], { canProxyResolve: true, isNetworkEnabled: false }, "network-off"],
  [[NEIGHBOR], { canProxyResolve: true, typedOrigin: DEV_ORIGIN }, "not-typed"],
])("a name with the addresses %j and %j gives %s", (addresses, options, expectedRefusal) => {
  expect(getRefusal(PUBLIC_ORIGIN, addresses, options)).toBe(expectedRefusal);
});

test.each([
  [[PUBLIC], undefined],
  [[LOOPBACK], "not-public"],
  [[NEIGHBOR], "not-public"],
  [[PUBLIC, NEIGHBOR], "not-public"],
  [[], "unknown-host"],
])("for an agent, which types no address, a name with the addresses %j gives %s", (addresses, expectedRefusal) => {
  expect(getRefusal(PUBLIC_ORIGIN, addresses, { typedOrigin: undefined, canProxyResolve: true })).toBe(expectedRefusal);
});
