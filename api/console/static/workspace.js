// What the user is working on, which Localize sets and the other views read.

export const workspace = {
  /** @type {MapSummary | undefined} */
  map: undefined,
  /** The last one that was asked for, on `map`. @type {LocalizeRequest | undefined} */
  request: undefined,
};
