"""The parser inside other libraries."""
