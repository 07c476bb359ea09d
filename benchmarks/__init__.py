"""Speed and accuracy, ours beside the peers'. See docs/performance.md."""
