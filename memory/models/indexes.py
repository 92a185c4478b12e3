from typing import Any

from django.db import models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.backends.ddl_references import Statement


class LongTextIndex(models.Index):
    """For finding rows by their last field, where it is not empty. PostgreSQL's usual index refuses an entry of over
    2,704 bytes, so there the field is hashed."""

    def create_sql(
        self, model: type[models.Model], schema_editor: BaseDatabaseSchemaEditor, using: str = "", **options: Any
    ) -> Statement:
        if schema_editor.connection.vendor != "postgresql":
            return super().create_sql(model, schema_editor, using, **options)
        field = self.fields[-1]
        hashed = models.Index(fields=[field], name=self.name, condition=~models.Q(**{field: ""}))
        return hashed.create_sql(model, schema_editor, " USING hash", **options)
