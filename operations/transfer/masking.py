"""An export may have been written before secrets were masked, or edited since."""

from operations.masking.plan import plan_masking
from operations.transfer.reading import Export
from operations.transfer.tables import TABLES


def mask_export(export: Export) -> int:
    """Changes its records. Returns how many different secrets they held."""
    plan = plan_masking(list(TABLES), lambda kind: map(vars, export.of(kind)))
    for kind, records in plan.changes.items():
        for pk, fields in records.items():
            export.records[kind][pk] = export.records[kind][pk].model_copy(update=fields)
    return plan.secrets
