"""Packs for other sites, and what comes back from them."""
