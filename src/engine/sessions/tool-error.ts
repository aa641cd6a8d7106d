/** A mistake that the model can correct. The message says how. */
export class ToolError extends Error {}
