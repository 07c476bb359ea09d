"""Running a trained model on streams of sentences, through torch or ONNX Runtime alike."""
