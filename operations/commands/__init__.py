"""The subcommands of `revisor`. Each imports the apps only once it runs, so that `--help` is instant."""
