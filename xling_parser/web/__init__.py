"""What is served over HTTP: the editor, and UDPipe's protocol."""
