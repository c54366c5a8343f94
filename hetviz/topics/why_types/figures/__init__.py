"""The figures of “Why types”."""
