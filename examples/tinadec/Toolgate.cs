using System.Diagnostics;
using System.Text;
using System.Text.Json.Nodes;

/// <summary>The fields of a <c>tinadec.approval_decision.v1</c> that a runtime acts on.</summary>
public sealed record Decision(bool IsApproved, bool NeedsHuman, string Code, string Reason);

/// <summary>Decides requests with one <c>toolgate decide</c> process. It is safe to share.</summary>
public sealed class Toolgate(string program, params string[] flags) : IDisposable
{
    private readonly SemaphoreSlim turn = new(1);
    private Process? process;

    /// <summary>How long one decision may take. It must be longer than <c>--model-timeout</c>.</summary>
    public TimeSpan Timeout { get; init; } = TimeSpan.FromSeconds(90);

    /// <summary>Every failure gives a deny that no person may overrule. Only a cancellation throws.</summary>
    public async Task<Decision> DecideAsync(JsonObject request, CancellationToken cancel = default)
    {
        await turn.WaitAsync(cancel);
        try
        {
            process ??= Start();
            var line = await ExchangeAsync(process, request.ToJsonString()).WaitAsync(Timeout, cancel);
            var reply = JsonNode.Parse(line)!;
            return new((string)reply["decision"]! == "approve", (bool)reply["needs_human"]!,
                (string)reply["code"]!, (string)reply["reason"]!);
        }
        catch (Exception error)
        {
            // A reply that came late would be taken for the next request's.
            Stop();
            cancel.ThrowIfCancellationRequested();
            return new(false, false, "internal_error", $"The gate failed: {error.Message}");
        }
        finally
        {
            turn.Release();
        }
    }

    public void Dispose() => Stop();

    private Process Start() => Process.Start(new ProcessStartInfo(program, ["decide", "--jsonl", "--record", .. flags])
    {
        RedirectStandardInput = true,
        RedirectStandardOutput = true,
        // On Windows the default is the console's code page.
        StandardInputEncoding = new UTF8Encoding(false),
        StandardOutputEncoding = new UTF8Encoding(false),
        CreateNoWindow = true,
    })!;

    private static async Task<string> ExchangeAsync(Process gate, string request)
    {
        await gate.StandardInput.WriteLineAsync(request);
        return await gate.StandardOutput.ReadLineAsync() ?? throw new IOException("toolgate has ended");
    }

    private void Stop()
    {
        using var old = Interlocked.Exchange(ref process, null);
        old?.Kill(entireProcessTree: true);
    }
}
