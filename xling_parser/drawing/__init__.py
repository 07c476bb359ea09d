"""Documents of trees: choosing sentences from a file, marking their errors and drawing them all."""
