"""Measures widecol beside heap, on one private server in one run."""
