"""Configs from other descriptions of an operator."""
