"""`__in` for a list of any length. SQLite allows a query 32,766 variables, so a long list is sent as one."""

import json
from typing import Any

from django.db.models import Field, ForeignObject
from django.db.models.fields.related_lookups import RelatedIn
from django.db.models.lookups import In

LONGEST_PLAIN_LIST = 500


@Field.register_lookup
class InAnyNumber(In):
    def batch_process_rhs(self, compiler: Any, connection: Any, rhs: Any = None) -> Any:
        marks, values = super().batch_process_rhs(compiler, connection, rhs)
        is_long = connection.vendor == "sqlite" and len(values) > LONGEST_PLAIN_LIST
        if is_long and set(marks) == {"%s"} and all(isinstance(each, int | str) for each in values):
            return ["SELECT value FROM json_each(%s)"], [json.dumps(values)]
        return marks, values


@ForeignObject.register_lookup
class RelatedInAnyNumber(RelatedIn, InAnyNumber):
    pass
