"""The pages of datasets and beliefs."""
