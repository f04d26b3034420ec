"""Measures dictation on the device, and exits with 1 if it misses a target. Run by bench-voice.

Usage: bench_voice.py accuracy|latency BINARY MODEL PROMPTS SPEECH REPOSITORY
"""

import json
import os
import pty
import re
import statistics
import struct
import subprocess
import sys
import tempfile
import threading
import time
import wave
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np

DICTATIONS = 7
DICTATION_SECONDS = 15
PAUSE_SECONDS = 0.4
CHUNK_SECONDS = 0.02
PATIENCE_SECONDS = 120
# Of 32,768. The synthesiser's own silence at the ends of a sentence is below this.
AUDIBLE = 300
NAME = re.compile(r"`(.+?)`")


@dataclass
class Bench:
    binary: str
    prompts: list[str]
    speech: Path
    repository: Path
    home: Path

    def environment(self) -> dict[str, str]:
        return {"HOME": str(self.home), "PATH": os.defpath, "WYCH_NO_PROBE": "1"}

    def transcribe(self, *arguments: str | Path) -> list[str]:
        command = [self.binary, "transcribe", *arguments]
        output = subprocess.check_output(command, cwd=self.repository, env=self.environment())
        return output.decode().splitlines()

    def time(self, file: Path) -> float:
        started = time.monotonic()
        self.transcribe(file)
        return time.monotonic() - started


def words(text: str) -> list[str]:
    """A path is one word. Elsewhere, a hyphen parts two."""
    return re.findall(r"[\w'/-]+\.[a-z]+\b(?!\.\w)|[\w']+(?:\.\w+)*", text)


def errors(prompt: str, heard: str) -> tuple[int, int]:
    """Names that are not spelled exactly, and the edit distance of the other words.

    A name may stand for any few words, so what was heard in its place is not counted twice.
    """
    names, got = NAME.findall(prompt), words(heard)
    costs = list(range(len(got) + 1))
    for word in words(prompt):
        if word in names:
            most = len(re.findall(r"[A-Z]?[a-z]+|[A-Z./\d]", word)) + 2
            costs = [min(costs[max(0, end - most) : end + 1]) for end in range(len(costs))]
            for end in range(1, len(costs)):
                costs[end] = min(costs[end], costs[end - 1] + 1)
            continue
        row = [costs[0] + 1]
        for end, other in enumerate(got, start=1):
            change = costs[end - 1] + (word.lower() != other.lower())
            row.append(min(change, costs[end] + 1, row[-1] + 1))
        costs = row
    return sum(name not in got for name in names), costs[-1]


def accuracy(bench: Bench) -> bool:
    files = [bench.speech / f"{number + 1}.wav" for number in range(len(bench.prompts))]
    names = sum(len(NAME.findall(prompt)) for prompt in bench.prompts)
    others = sum(len(words(prompt)) for prompt in bench.prompts) - names
    totals = []
    for label, flags in [("Without", ["--no-repository-words"]), ("With", [])]:
        pairs = list(zip(bench.prompts, bench.transcribe(*flags, *files), strict=True))
        counts = [errors(prompt, heard) for prompt, heard in pairs]
        for (_, heard), count in zip(pairs, counts, strict=True):
            print(f"  {count} {heard}", file=sys.stderr)
        wrong, slips = map(sum, zip(*counts, strict=True))
        print(f"{label} repository words: {wrong} of {names} names wrong, ", end="")
        print(f"{slips} errors in {others} other words", flush=True)
        totals.append((wrong, slips))
    return bool(2 * totals[1][0] <= totals[0][0] and totals[1][1] <= totals[0][1])


def dictation(bench: Bench, first: int) -> tuple[bytes, int]:
    """One voice's sentences from `first` on, up to the last sound of the one that passes 15 s."""
    audio = b""
    for number in range(first, first + 2 * len(bench.prompts), 2):
        with wave.open(str(bench.speech / f"{number % len(bench.prompts) + 1}.wav")) as file:
            rate, samples = file.getframerate(), np.frombuffer(file.readframes(1 << 30), np.int16)
        loud = np.flatnonzero(np.abs(samples) > AUDIBLE)
        audio += bytes(2 * int(PAUSE_SECONDS * rate)) + samples[loud[0] : loud[-1]].tobytes()
        if len(audio) >= 2 * rate * DICTATION_SECONDS:
            break
    return audio, rate


def header(rate: int) -> bytes:
    unknown = 0xFFFFFFFF
    shape = struct.pack("<IHHIIHH", 16, 1, 1, rate, 2 * rate, 2, 16)
    return struct.pack("<4sI8s20s4sI", b"RIFF", unknown, b"WAVEfmt ", shape, b"data", unknown)


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.send_error(400)

    def log_message(self, *_: object) -> None:
        pass


def dictate(bench: Bench, audio: bytes, rate: int) -> float:
    """Speaks into a new TUI in real time, and presses Enter with the last sound. That sends the
    draft once it is complete, so the result is the time until the prompt reaches the model."""
    microphone = bench.home / "microphone"
    os.mkfifo(microphone)
    keyboard, terminal = pty.openpty()
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        environment = bench.environment() | {
            "TERM": "xterm-256color",
            "ANTHROPIC_API_KEY": "none",
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
            "WYCH_NO_SIDE_CALLS": "1",
            "WYCH_VOICE_ENABLED": "1",
            "WYCH_VOICE_COMMAND": 'cat "$HOME/microphone"',
        }
        wych = subprocess.Popen(
            [bench.binary], stdin=terminal, stdout=terminal, cwd=bench.repository, env=environment
        )
        os.close(terminal)
        try:
            os.read(keyboard, 1)
            threading.Thread(target=drain, args=[keyboard], daemon=True).start()
            os.write(keyboard, b"\x1bv")
            with microphone.open("wb", buffering=0) as pipe:
                pipe.write(header(rate))
                started, step = time.monotonic(), 2 * int(CHUNK_SECONDS * rate)
                for at in range(0, len(audio), step):
                    time.sleep(max(0, started + (at + step) / (2 * rate) - time.monotonic()))
                    pipe.write(audio[at : at + step])
                ended, server.timeout = time.monotonic(), PATIENCE_SECONDS
                os.write(keyboard, b"\r")
                server.handle_request()
                return time.monotonic() - ended
        finally:
            wych.terminate()
            wych.wait()
            microphone.unlink()


def drain(terminal: int) -> None:
    with suppress(OSError):
        while os.read(terminal, 1 << 16):
            pass


def latency(bench: Bench) -> bool:
    recording, live, afterwards = bench.home / "recording.wav", [], []
    for index in range(DICTATIONS):
        audio, rate = dictation(bench, 7 * index)
        # Silence takes only the loading, which a recording in the TUI would have done by its end.
        recording.write_bytes(header(rate) + bytes(rate // 5 * 2))
        loading = min(bench.time(recording) for _ in range(2))
        recording.write_bytes(header(rate) + audio)
        afterwards.append(bench.time(recording) - loading)
        live.append(dictate(bench, audio, rate))
        seconds = len(audio) / (2 * rate)
        print(f"{seconds:.1f} s of speech: complete after {live[-1]:.2f} s; ", end="")
        print(f"afterwards {afterwards[-1]:.2f} s, and {loading:.2f} s to load", flush=True)
    wait, later = statistics.median(live), statistics.median(afterwards)
    print(f"Median {wait:.2f} s, at worst {max(live):.2f} s; afterwards {later:.2f} s; ", end="")
    print(f"{later / wait:.1f}x sooner")
    return wait <= 1 and later >= 2 * wait


def main(kind: str, binary: str, model: str, prompts: str, speech: str, repository: str) -> bool:
    lines = Path(prompts).read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as home:
        settings = Path(home, ".wych/settings.json")
        settings.parent.mkdir()
        settings.write_text(json.dumps({"voice": {"model": model}}))
        measure = {"accuracy": accuracy, "latency": latency}[kind]
        return measure(Bench(binary, lines, Path(speech), Path(repository), Path(home)))


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
