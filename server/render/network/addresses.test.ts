import { expect, test } from "vitest";
import { isPublicAddress } from "./addresses";

test.each(["1.1.1.1", "172.32.0.1", "2606:4700::1111"])("%s is public", (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

test.each([
  ...["127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"],
  ...["224.0.0.1", "255.255.255.255", "198.18.0.1", "::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff02::1"],
  ...["::ffff:127.0.0.1", "::7f00:1", "64:ff9b::a00:1", "2002:7f00:1::", "2001::1", "localhost", ""],
])("“%s” is not public", (address) => {
  expect(isPublicAddress(address)).toBe(false);
});
