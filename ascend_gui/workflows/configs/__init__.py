"""Checking, making and moving configs, and generating their data."""
