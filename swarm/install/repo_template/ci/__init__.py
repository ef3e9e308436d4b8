"""Reads a project's CI files as jobs. Nothing in them is run here."""
