"""What an engine must offer, and the pretrained models behind the local one."""

import os

# Each library reads its variable once, as it starts, and every way to either leads through this package.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
