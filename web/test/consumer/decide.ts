// What a user of the package writes. The tests build it in a folder that has only the tarball installed.

import { createGate, type Decision } from "toolgate";

export async function decide(request: string): Promise<Decision> {
  const gate = await createGate({
    policy: 'extends = "tinadec"',
    model: ({ chatml }) =>
      JSON.stringify({ reason: "Commit first.", decision: chatml.includes("git_merge") ? "deny" : "" }),
  });
  return gate.decide(request);
}
