"""The examples and commands behind the local judge: its spotter, its screen, its large model and its calibration."""
