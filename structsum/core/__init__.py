"""What every package may need: errors, the kinds of block, and a few small tools."""
