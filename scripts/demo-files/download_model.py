"""Downloads a model's weights for scripts/demo: download_model.py OWNER/NAME FOLDER"""

import json
import sys
from pathlib import Path

from huggingface_hub import snapshot_download

model, folder = sys.argv[1:]
wanted = ["*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"]
snapshot_download(model, local_dir=folder, allow_patterns=wanted, ignore_patterns="*/*")

# As shipped, it enlarges every image and cuts it into many tiles, which is slow on a small CPU.
if model == "HuggingFaceTB/SmolVLM-256M-Instruct":
    path = Path(folder, "preprocessor_config.json")
    config = json.loads(path.read_text())
    config["size"]["longest_edge"] = 512
    path.write_text(json.dumps(config))
