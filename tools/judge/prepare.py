"""Turn a model on huggingface.co or on disk into a Modelfile for `ollama create`."""

import argparse
import json
import sys
from fnmatch import fnmatch
from pathlib import Path

from huggingface_hub import hf_hub_download, model_info
from huggingface_hub.errors import HfHubHTTPError

import smollm3

WANTED_FILES = ("*.safetensors", "*.json", "chat_template.jinja", "tokenizer.model")

PARAMETERS = (
    # toolgate fits its prompt to this context. Ollama cuts a longer prompt without a word.
    "PARAMETER num_ctx 4096",
    # Ollama's default penalty keeps the judge from quoting the note and the evidence.
    "PARAMETER repeat_penalty 1",
)

CHATML = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)
NO_THINKING = "<think>\n\n</think>\n"


def download(repository: str, folder: Path) -> Path:
    """Fetch the weights and the tokenizer. Files that are already there are kept."""
    names = [file.rfilename for file in model_info(repository).siblings or []]
    wanted = [
        name
        for name in names
        if "/" not in name and any(fnmatch(name, pattern) for pattern in WANTED_FILES)
    ]
    if not any(name.endswith(".safetensors") for name in wanted):
        sys.exit(f"{repository} has no safetensors weights. For a GGUF file, pass its path.")
    for name in wanted:
        hf_hub_download(repository, name, local_dir=folder)
    return folder


def chat_template(folder: Path) -> str:
    separate = folder / "chat_template.jinja"
    if separate.exists():
        return separate.read_text(encoding="utf-8")
    config = json.loads((folder / "tokenizer_config.json").read_bytes())
    return str(config.get("chat_template", ""))


def template_lines(jinja: str) -> list[str]:
    """Ollama does not run Jinja. It is given ChatML here, and recognises other formats itself."""
    if "<|im_start|>" not in jinja:
        return []
    opening = NO_THINKING if "enable_thinking" in jinja else ""
    return [f'TEMPLATE """{CHATML}{opening}"""', "PARAMETER stop <|im_end|>"]


def model_lines(model: Path, work: Path) -> list[str]:
    if model.is_file():
        return [f'FROM "{model}"']
    config = json.loads((model / "config.json").read_bytes())
    weights = model
    if config.get("model_type") == "smollm3":
        weights = work / "model.gguf"
        smollm3.convert(model, weights)
    return [f'FROM "{weights}"', *template_lines(chat_template(model))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="OWNER/NAME, a folder of safetensors, or a GGUF file")
    parser.add_argument("work", type=Path, help="receives the downloads and the Modelfile")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    try:
        model = Path(arguments.model).resolve()
        if not model.exists():
            model = download(arguments.model, work / "download")
        lines = [*model_lines(model, work), *PARAMETERS]
    except (HfHubHTTPError, OSError, ValueError) as error:
        sys.exit(f"Cannot prepare {arguments.model}: {error}")
    (work / "Modelfile").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
