using System.Text.Json.Nodes;

using var gate = new Toolgate("toolgate", "--policy", "policy.toml");

await Decide("read_file", new() { ["path"] = "src/Cart.cs" });
await Decide("git_commit", new() { ["message"] = "Fix the totals" });
await Decide("read_file", new() { ["path"] = ".env" });
await Decide("git_push", new() { ["remote"] = "origin", ["branch"] = "feat/cart" });

async Task Decide(string tool, JsonObject parameters)
{
    var decision = await gate.DecideAsync(new JsonObject
    {
        ["tool_call"] = new JsonObject { ["tool_id"] = tool, ["params"] = parameters },
        ["caller"] = new JsonObject { ["workspace_root"] = Directory.GetCurrentDirectory() },
        ["user_policy"] = new JsonObject
        {
            ["notes"] = "暂时不要push，只在本地commit",
            ["auto_approve_hints"] = new JsonArray("本地 git 操作"),
        },
    });
    var next = decision.IsApproved ? "run it" : decision.NeedsHuman ? "ask the user" : "tell the agent why not";
    Console.WriteLine($"{tool}: {next} ({decision.Code})");
}
