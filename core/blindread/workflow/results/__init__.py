"""From a study or a table to its results, references and reports."""
