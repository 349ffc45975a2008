"""Renders an audit result, with one module per output format."""
