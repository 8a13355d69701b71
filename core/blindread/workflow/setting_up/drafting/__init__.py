"""A study in the making: from a folder of slides to the items that it is created with."""
