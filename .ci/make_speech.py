"""Speaks each line of a file with Piper, in two voices by turns, into FOLDER/1.wav and on.

A name in backticks is read as a programmer would: `parse_config.rs` as "parse config dot R S".

Usage: make_speech.py LINES FOLDER [VOICE...]
"""

import re
import sys
import wave
from pathlib import Path

import onnxruntime
from huggingface_hub import hf_hub_download
from piper import PiperVoice

VOICES = ["ljspeech", "john"]
SPELLED = {"rs", "js", "tls", "dns", "io", "id", "url", "http", "wsgi", "csv"}


def load(name: str) -> PiperVoice:
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    config = hf_hub_download("rhasspy/piper-voices", f"{model}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", model), config)


def spoken(name: re.Match[str]) -> str:
    text = name[1].replace(".py", ".pie").replace("rowid", "row_id")
    text = text.replace(".", " dot ").replace("/", " slash ")
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d", text)
    return " ".join(" ".join(it.upper()) if it.lower() in SPELLED else it.lower() for it in words)


def main(lines: Path, folder: Path, names: list[str]) -> None:
    # Piper adds noise, and this makes it the same at every run.
    onnxruntime.set_seed(1)
    voices = [load(name) for name in names]
    folder.mkdir(parents=True, exist_ok=True)
    for number, line in enumerate(lines.read_text(encoding="utf-8").splitlines(), start=1):
        with wave.open(str(folder / f"{number}.wav"), "wb") as file:
            voices[number % len(voices)].synthesize_wav(re.sub(r"`(.+?)`", spoken, line), file)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or VOICES)
