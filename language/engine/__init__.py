"""What an engine must offer, and the pretrained models behind the local one."""
