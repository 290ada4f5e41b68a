"""Rendering only: pages, plots and terminal text, from reports that are already computed."""
