"""Times the Claude Agent SDK from `connect()` to the first model request, on wych and Claude Code.

`.ci/bench-connect` runs this, in a network namespace that has only loopback.
"""

import asyncio
import os
import socket
import statistics
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import SimpleQueue

import claude_agent_sdk as sdk

RUNS = 11
PROMPT = "Say the word benchmark."
REFUSAL = b'{"type":"error","error":{"type":"invalid_request_error","message":"Timed."}}'

arrivals: SimpleQueue[float] = SimpleQueue()


class Model(BaseHTTPRequestHandler):
    """Notes when a request with the prompt has arrived whole, and refuses it to end the turn."""

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if PROMPT.encode() in body:
            arrivals.put(time.perf_counter())
        self.send_response(400)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(REFUSAL)))
        self.end_headers()
        self.wfile.write(REFUSAL)

    def log_message(self, format: str, *args: object) -> None:
        pass


async def measure(program: Path, home: Path, port: int) -> float:
    """In milliseconds."""
    env = {
        "HOME": str(home),
        "ANTHROPIC_API_KEY": "sk-ant-benchmark",
        "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
        "WYCH_NO_PROBE": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_TMPDIR": str(home / "tmp"),
    }
    options = sdk.ClaudeAgentOptions(
        cli_path=program, cwd=home / "project", env=env, model="claude-sonnet-4-6"
    )
    while not arrivals.empty():
        arrivals.get()
    started = time.perf_counter()
    async with sdk.ClaudeSDKClient(options) as client:
        await client.query(PROMPT)
        async for _ in client.receive_response():
            pass
    return (arrivals.get_nowait() - started) * 1000


async def main() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("Run this through .ci/bench-connect.")
    programs = {
        "wych": Path(os.environ["WYCH_BIN"]),
        "Claude Code": Path(sdk.__file__).parent / "_bundled/claude",
    }
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    times: dict[str, list[float]] = {name: [] for name in programs}
    with tempfile.TemporaryDirectory() as root:
        for _ in range(1 + RUNS):
            for name, program in programs.items():
                (Path(root, name) / "project").mkdir(parents=True, exist_ok=True)
                times[name].append(await measure(program, Path(root, name), server.server_port))
    # The first run of each fills its home and the page cache.
    medians = {name: statistics.median(all[1:]) for name, all in times.items()}
    for name, (_, *runs) in times.items():
        print(f"{name}: {medians[name]:.1f} ms ({min(runs):.1f} to {max(runs):.1f}, {RUNS} runs)")
    print(f"Claude Code / wych: {medians['Claude Code'] / medians['wych']:.1f}")


asyncio.run(main())
