"""The cost of one tool round, beside LangGraph's with its PostgreSQL checkpointer.

    python -m venv /tmp/langgraph
    /tmp/langgraph/bin/pip install -r benchmarks/agents/requirements.txt
    scripts/with-servers .venv/bin/python benchmarks/agents/compare.py /tmp/langgraph/bin/python

Both stream from one instant model over HTTP, call a function that adds one, and commit each reply
and each result. The model's own time is in both figures. Exit 1 if ours is more than half.
"""

import json
import os
import statistics
import subprocess
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).resolve().parent
SIZES = {10: 15, 100: 3}  # rounds in a conversation: how many conversations
MOST = 0.5


class InstantModel(BaseHTTPRequestHandler):
    """The prompt is the number of rounds."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        rounds = int(next(m["content"] for m in messages if m["role"] == "user"))
        done = sum(m["role"] == "tool" for m in messages)
        function = {"name": "add_one", "arguments": json.dumps({"n": done})}
        call = {"index": 0, "id": f"call_{done}", "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
        if done == rounds:
            delta, finish = {"content": messages[-1]["content"]}, "stop"
        usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
        chunks = [
            {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
            {"choices": [], "usage": usage},
        ]
        lines = [*map(json.dumps, chunks), "[DONE]"]
        body = "".join(f"data: {line}\n\n" for line in lines).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


def milliseconds_a_round(peer, rounds):
    print(rounds, file=peer.stdin, flush=True)
    return float(peer.stdout.readline()) * 1000 / rounds


def main(langgraph_python):
    with ExitStack() as stack:
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), InstantModel))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = os.environ | {"OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": env}
        peers = [
            stack.enter_context(subprocess.Popen([python, "-B", HERE / script], **pipes))
            for python, script in ((sys.executable, "ours.py"), (langgraph_python, "theirs.py"))
        ]
        for peer in peers:
            milliseconds_a_round(peer, 10)  # To warm up.
        ratios = []
        for rounds, repeats in SIZES.items():
            # In turns, so that both meet the same noise.
            runs = [[milliseconds_a_round(peer, rounds) for peer in peers] for _ in range(repeats)]
            ours, theirs = map(statistics.median, zip(*runs, strict=True))
            ratios.append(ours / theirs)
            print(
                f"{rounds} rounds: {ours:.1f} ms a round, LangGraph {theirs:.1f}: {ratios[-1]:.2f}"
            )
    return max(ratios) > MOST


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
