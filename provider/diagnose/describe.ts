/** A diagnosis as text for a terminal. */
import type { Diagnosis } from ".";

/** Sets each text beside its label, and leaves out the empty ones. */
export function labelled(rows: Record<string, string | null>): string {
  return Object.entries(rows)
    .filter(([, text]) => text)
    .map(([label, text]) => `  ${`${label}:`.padEnd(9)}${text?.replaceAll("\n", "\n           ")}`)
    .join("\n");
}

/** A line of proof and the same line in the message may be escaped differently. */
function letters(text: string): string {
  return text.replace(/\W/g, "");
}

function proofOf({ cause, evidence }: Diagnosis): string[] {
  return cause === "unknown" ? [] : evidence;
}

export function describeDiagnosis(diagnosis: Diagnosis): string {
  const { failed, cause, meaning, retry, phase, task, host, message, remedy } = diagnosis;
  const proof = proofOf(diagnosis);
  const addsToProof = message?.split("\n").some((line) => !proof.includes(line));
  const addsToMessage = (line: string): boolean =>
    !line.startsWith("TASK [") && !letters(message ?? "").includes(letters(line));
  const mayPass = retry ? "Another attempt may succeed." : "Another attempt will fail in the same way.";
  return labelled({
    Cause: `${cause}. ${meaning}`,
    Phase: phase,
    Task: task,
    Host: host,
    Message: addsToProof ? message : null,
    Proof: proof.filter((line) => !addsToProof || addsToMessage(line)).join("\n"),
    Retry: failed ? mayPass : null,
    Remedy: remedy,
  });
}

/** For an error that has shown the failed task and its message already. */
export function describeCause(diagnosis: Diagnosis): string {
  const { cause, meaning, remedy } = diagnosis;
  return labelled({ Cause: `${cause}. ${meaning}`, Proof: proofOf(diagnosis).join("\n"), Remedy: remedy });
}
