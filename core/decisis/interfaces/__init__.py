"""The command line, the HTTP API, the pages and their server. They hold no rules of their own."""
