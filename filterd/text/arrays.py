"""Array types. Those of a model name their dtype and dimensions, which the loader checks."""

from typing import Annotated, Any

from numpy.typing import NDArray

Array = NDArray[Any]

U16 = Annotated[Array, "<u2", 1]
U32 = Annotated[Array, "<u4", 1]
U64 = Annotated[Array, "<u8", 1]
F64 = Annotated[Array, "<f8", 1]
U32Rows = Annotated[Array, "<u4", 2]
I16Rows = Annotated[Array, "<i2", 2]
F64Rows = Annotated[Array, "<f8", 2]
