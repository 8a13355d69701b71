"""What a coordinator sees and changes while a study runs."""
