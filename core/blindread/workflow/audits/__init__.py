"""Models against a study's readers."""
