"""An in-order emulator of Ascend cores: memory, instructions and the trace that they leave."""
