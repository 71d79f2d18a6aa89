"""Reading a study's folder, to compare its runs."""
