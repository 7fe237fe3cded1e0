import type { Refusal } from "../../../src/core/editing/patch";

/** The reason why one patch is not applied. The other patches of its list are not affected. */
export class PatchRefusal extends Error {
  constructor(
    readonly code: Refusal["code"],
    message: string,
  ) {
    super(message);
  }

  toJSON(): Refusal {
    return { code: this.code, message: this.message };
  }
}

/** `cause` is a sentence without its full stop. */
export function createUnmappedRefusal(cause: string): PatchRefusal {
  return new PatchRefusal("unmapped", `${cause}, so it cannot be edited here. Ask for the change in a comment.`);
}

export function createUnverifiedRefusal(cause: string): PatchRefusal {
  return new PatchRefusal("unverified", `The edit was not made, because ${cause}. Ask for the change in a comment.`);
}
