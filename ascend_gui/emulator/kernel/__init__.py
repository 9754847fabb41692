"""What a kernel holds and how it is launched: tensors, queues and tiling data."""
