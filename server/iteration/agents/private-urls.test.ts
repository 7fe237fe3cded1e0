import { expect, test } from "vitest";
import { findAddedPrivateHost } from "./private-urls";

test.each([
  ['<img src="https://192.168.1.1/a.png">', "192.168.1.1"],
  ["url(//10.0.0.2:8080/a.png)", "10.0.0.2:8080"],
  ['fetch("HTTP://0x7f.1/")', "127.0.0.1"],
  ["https://user@[::1]/", "[::1]"],
  ["https://printer.local/", "printer.local"],
  ["wss://intranet/", "intranet"],
  ["https://example.com/localhost", undefined],
  ['<svg xmlns="http://www.w3.org/2000/svg">', undefined],
  ["const sizes = [1, //small\n2];", undefined],
  ["http://localhost:3000/other", undefined],
])("%s adds the private host %s", (text, expected) => {
  expect(findAddedPrivateHost("http://localhost:3000/", text)).toBe(expected);
});
