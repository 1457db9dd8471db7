"""The tables: their declarations, keys and pandera schemas."""

from eigenrank.schemas.source import source_schema
from eigenrank.schemas.views import schema_of

__all__ = ["schema_of", "source_schema"]
