"""Populating many scenes and seeds with one command, on this machine or on a Dask cluster."""
