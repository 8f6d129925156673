// The part of the validator that the checks use. The package has no types of its own.
declare module "gltf-validator" {
  interface Message {
    code: string;
    message: string;
    /** 0 is an error, 1 a warning, and the rest are notes. */
    severity: number;
  }
  function validateBytes(bytes: Uint8Array): Promise<{ issues: { messages: Message[] } }>;
}
