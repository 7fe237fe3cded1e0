import { expect, test } from "vitest";
import { matchesShortcut } from "./keys";

const createKeyEvent = (key, code, modifiers = {}) => ({
  key,
  code,
  ctrlKey: false,
  metaKey: false,
  altKey: false,
  shiftKey: false,
  ...modifiers,
});

test.each([
  ["AZERTY", "Mod+Z", createKeyEvent("z", "KeyW", { ctrlKey: true })],
  ["Russian", "Mod+Z", createKeyEvent("я", "KeyZ", { ctrlKey: true })],
  ["a Mac", "Mod+Shift+Z", createKeyEvent("z", "KeyZ", { metaKey: true, shiftKey: true })],
  ["AZERTY", "Shift+1", createKeyEvent("1", "Digit1", { shiftKey: true })],
  ["German", "Shift+2", createKeyEvent('"', "Digit2", { shiftKey: true })],
  ["German", "?", createKeyEvent("?", "Minus", { shiftKey: true })],
  ["German", "Mod++", createKeyEvent("+", "BracketRight", { ctrlKey: true })],
])("on %s, %s is recognized", (_, shortcut, event) => {
  expect(matchesShortcut(shortcut, event)).toBe(true);
});

test("a shortcut does not match another character on the same physical key, or other modifiers", () => {
  expect(matchesShortcut("Mod+Z", createKeyEvent("w", "KeyZ", { ctrlKey: true }))).toBe(false);
  expect(matchesShortcut("Mod+Z", createKeyEvent(";", "KeyZ", { ctrlKey: true }))).toBe(false);
  expect(matchesShortcut("Mod+Z", createKeyEvent("Z", "KeyZ", { ctrlKey: true, shiftKey: true }))).toBe(false);
  expect(matchesShortcut("A", createKeyEvent("a", "KeyA", { ctrlKey: true }))).toBe(false);
});
