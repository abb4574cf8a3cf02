/** The server's side of SOCKS5, as far as a tunnel needs it: CONNECT, with no login. https://www.rfc-editor.org/rfc/rfc1928 */
import type { Socket } from "node:net";

const VERSION = 5;
const METHOD = { noLogin: 0, noneAcceptable: 255 };
const CONNECT = 1;
const ADDRESS_TYPE = { ipv4: 1, name: 3, ipv6: 4 };

export const REPLY = { granted: 0, notAllowed: 2 };

function moreOrEnd(client: Socket): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      client.off("readable", done).off("end", done).off("close", done);
      resolve();
    };
    client.on("readable", done).on("end", done).on("close", done);
  });
}

/** The request is read byte by byte, which leaves all that follows it in the socket. */
async function takeByte(client: Socket): Promise<number> {
  for (;;) {
    const byte = client.read(1) as Buffer | null;
    if (byte) return byte.readUInt8();
    if (client.destroyed || client.readableEnded) throw new Error("The client has left.");
    await moreOrEnd(client);
  }
}

async function take(client: Socket, count: number): Promise<Buffer> {
  const bytes = Buffer.alloc(count);
  for (let index = 0; index < count; index++) bytes[index] = await takeByte(client);
  return bytes;
}

async function takeHost(client: Socket): Promise<string> {
  const type = await takeByte(client);
  if (type === ADDRESS_TYPE.ipv4) return (await take(client, 4)).join(".");
  if (type === ADDRESS_TYPE.name) return (await take(client, await takeByte(client))).toString();
  if (type === ADDRESS_TYPE.ipv6) return (await take(client, 16)).toString("hex").replace(/.{4}(?!$)/g, "$&:");
  throw new Error("The client has sent an unknown type of address.");
}

/** Greets a client and reads where it wants to connect to. Throws if it asks for anything else. */
export async function readRequest(client: Socket): Promise<{ host: string; port: number }> {
  if ((await takeByte(client)) !== VERSION) throw new Error("The client does not speak SOCKS5.");
  const methods = await take(client, await takeByte(client));
  const acceptable = methods.includes(METHOD.noLogin);
  client.write(Buffer.from([VERSION, acceptable ? METHOD.noLogin : METHOD.noneAcceptable]));
  if (!acceptable) throw new Error("The client insists on a login.");

  const [version, command] = await take(client, 3);
  if (version !== VERSION || command !== CONNECT) throw new Error("The client does not ask for a connection.");
  const host = await takeHost(client);
  const port = (await take(client, 2)).readUInt16BE();
  return { host, port };
}

/** The answer to a request. No client needs the address and port that end it, so they are zero. */
export function reply(code: number): Buffer {
  return Buffer.from([VERSION, code, 0, ADDRESS_TYPE.ipv4, 0, 0, 0, 0, 0, 0]);
}
