"""What masking changes in rows that were written without it: those of a store, or the records of an export."""
