"""Waits until llama-server has loaded its models: await_models.py BASE_URL PID"""

import json
import os
import sys
import time
from urllib.request import ProxyHandler, build_opener

url, pid = sys.argv[1:]
direct = build_opener(ProxyHandler({}))
deadline = time.monotonic() + 600

while time.monotonic() < deadline:
    time.sleep(0.2)
    try:
        os.kill(int(pid), 0)
        models = json.load(direct.open(f"{url}/models", timeout=10))["data"]
    except ProcessLookupError:
        break
    except OSError:
        continue
    if any(model["status"].get("failed") for model in models):
        break
    if all(model["status"]["value"] == "loaded" for model in models):
        sys.exit(0)
sys.exit(1)
