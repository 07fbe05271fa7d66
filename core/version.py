"""The release's number. It is declared only here, and the package's metadata is built from it."""

__version__ = "0.3.0"
