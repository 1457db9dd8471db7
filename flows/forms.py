"""The types of flows' parameters, as the UI's forms need them."""

from typing import Annotated

from pydantic import WithJsonSchema

# The UI's form has a plain box only for a parameter of one type.
OptionalText = Annotated[str | None, WithJsonSchema({"type": "string"})]
