"""Models on disk, and the stages that take sentences through one, in torch or ONNX Runtime alike."""
