// Calls the router that served the page. With a key, requests are signed with AWS Signature
// Version 4, so the secret is never sent or stored.

const TIMEOUT_MS = 30000;
const encoder = new TextEncoder();
let key = null;

export class Refusal extends Error {
  constructor(body) {
    super(body.message);
    this.name = body.__type.split("#").pop();
  }

  get needsKey() {
    return /^(MissingAuthenticationToken|UnrecognizedClient|InvalidSignature)/.test(this.name);
  }
}

export const canSign = Boolean(crypto.subtle);

export function useKey(id, secret) {
  key = { id, secret };
}

const hex = (bytes) =>
  Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

const hash = async (text) => hex(await crypto.subtle.digest("SHA-256", encoder.encode(text)));

async function hmac(secret, text) {
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const imported = await crypto.subtle.importKey("raw", secret, algorithm, false, ["sign"]);
  return crypto.subtle.sign("HMAC", imported, encoder.encode(text));
}

async function signatureHeaders(target, body) {
  const timestamp = new Date().toISOString().replace(/[-:]|\.\d+/g, "");
  const steps = [timestamp.slice(0, 8), "console", "dynamodb", "aws4_request"];
  const scope = steps.join("/");
  const names = "host;x-amz-date;x-amz-target";
  const headers = `host:${location.host}\nx-amz-date:${timestamp}\nx-amz-target:${target}\n`;
  const canonical = ["POST", "/", "", headers, names, await hash(body)].join("\n");
  const text = ["AWS4-HMAC-SHA256", timestamp, scope, await hash(canonical)].join("\n");
  let digest = encoder.encode(`AWS4${key.secret}`);
  for (const step of [...steps, text]) digest = await hmac(digest, step);
  return {
    "X-Amz-Date": timestamp,
    Authorization:
      `AWS4-HMAC-SHA256 Credential=${key.id}/${scope}, ` +
      `SignedHeaders=${names}, Signature=${hex(digest)}`,
  };
}

// Gives the reply and its headers, or throws.
export async function call(target, request) {
  const body = JSON.stringify(request);
  const response = await fetch("/", {
    method: "POST",
    body,
    signal: AbortSignal.timeout(TIMEOUT_MS),
    headers: {
      "Content-Type": "application/x-amz-json-1.0",
      "X-Amz-Target": target,
      ...(key && (await signatureHeaders(target, body))),
    },
  });
  const reply = await response.json();
  if (!response.ok) throw new Refusal(reply);
  return { reply, headers: response.headers };
}

export const admin = async (name, request = {}) => (await call(`Cleave_1.${name}`, request)).reply;
