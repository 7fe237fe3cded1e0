import { z } from "zod";

const MAX_LOCKS = 50;

/** Elements whose content and look a step must not alter. */
const lockSchema = z.strictObject({
  /** A CSS selector. Every element that it matches is locked, with all that is inside it. */
  selector: z.string().min(1).max(4000),
  /** The name that the studio and the model are shown. */
  label: z.string().max(200).optional(),
  /** The page that has the element. It defaults to the page of the card. */
  path: z.string().optional(),
});
export type Lock = z.output<typeof lockSchema>;

export const locksSchema = z.array(lockSchema).max(MAX_LOCKS);

/** Returns `settings` with a `path` in each lock, so that the locks stay on `cardPath` in a step on another page. */
export function withLockPaths<Settings extends { locks?: Lock[] }>(settings: Settings, cardPath: string): Settings {
  const locks = settings.locks?.map((lock) => ({ ...lock, path: lock.path ?? cardPath }));
  return locks ? { ...settings, locks } : settings;
}

/** Settings are hashed into journal keys, so those without a lock must not have the key. */
export function omitEmptyLocks<Settings extends { locks?: Lock[] }>(settings: Settings): Settings {
  const { locks, ...otherSettings } = settings;
  return locks?.length ? settings : (otherSettings as Settings);
}
