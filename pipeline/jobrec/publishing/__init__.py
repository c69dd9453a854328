"""What is in the output folder, and every change to it."""
