import { credentials } from "@grpc/grpc-js";
import { EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { LogRequest, LogSeverity } from "@pulumi/pulumi/proto/engine_pb";
import { main } from "@pulumi/pulumi/provider";
import { hideSecrets } from "../common/redact";
import { hidingSecrets } from "./hide-secrets";
import { cancellation } from "./host/wait";
import { type Handlers, type Log, makeProvider } from "./provider";

/** `pulumi.log` does not reach the engine from a plugin's calls. */
function engineLog(address: string): Log {
  const engine = new EngineClient(address, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  return (urn, kind, message) => {
    const request = new LogRequest()
      .setUrn(urn)
      .setSeverity(kind === "warn" ? LogSeverity.WARNING : LogSeverity.INFO)
      .setMessage(hideSecrets(message))
      .setEphemeral(kind === "progress");
    return new Promise((resolve) => engine.log(request, () => resolve()));
  };
}

/** Runs this process as a plugin, for the engine that started it. */
export function serve(version: string, handlers: Handlers, make: typeof makeProvider = makeProvider): void {
  const args = process.argv.slice(2);
  const engine = process.ppid;
  // An engine that is killed leaves its plugins behind.
  setInterval(() => {
    if (process.ppid === engine) return;
    cancellation.abort();
    setTimeout(() => process.exit(1), 500);
  }, 1000).unref();
  void main(hidingSecrets(make(version, handlers, engineLog(args.at(-1) ?? ""))), args);
}
